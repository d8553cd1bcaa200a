#include "sim/engine/program/spin_detector.hpp"

#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <string_view>

#include "sim/engine/bridge/bridge.hpp"

namespace joulecast {
namespace {

constexpr long longest_period = 64;
/// With more than this to compare, a loop is taken to work.
constexpr std::size_t most_bytes = 1U << 22U;
/// So many words of the stack are followed, and so many bytes compared where they point.
constexpr std::size_t most_words = 32, object_size = 512;
/// Of a poll, in the mean. More is work, wherever it leaves its traces.
constexpr Seconds most_own_code(3e-7);

std::string_view text_of(std::span<const std::byte> bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

std::string contents_of(std::span<const std::uintptr_t> objects) {
  std::string all;
  std::array<char, object_size> object{};
  for (const std::uintptr_t address : objects) {
    // It may be no pointer at all, so the kernel must do the reading.
    const iovec from{bridge::as<void*>(address), object.size()};
    const iovec to{object.data(), object.size()};
    all.append(object.data(), std::max(0L, process_vm_readv(getpid(), &to, 1, &from, 1, 0)));
  }
  return all;
}

}  // namespace

void SpinDetector::watch_objects(const Memory& memory) {
  for (std::size_t word = 0; word < std::min(most_words, memory.stack.size() / sizeof(void*)); ++word) {
    std::uintptr_t address = 0;
    std::memcpy(&address, &memory.stack[word * sizeof address], sizeof address);
    const auto is_near = [&](std::span<const std::byte> range, std::size_t below) {
      return address + below - bridge::word_of(range.data()) < below + range.size();
    };
    // The simulator's frames lie below the stack, and the lowest addresses are never mapped.
    if (address > most_bytes && !is_near(memory.stack, most_bytes) && !is_near(memory.ours, object_size))
      objects_.push_back(address);
  }
  contents_ = contents_of(objects_);
}

void SpinDetector::check_objects() {
  if (!objects_.empty() && contents_of(objects_) != contents_) stack_.clear();
  objects_.clear();
}

void SpinDetector::note(Seconds own_code, const Memory& memory) {
  if (period_ > 0 || memory.stack.size() + memory.globals.size() > most_bytes) return;
  own_code_ += own_code;
  if (++polls_ >= 2 * sampled_at_ + 32) {
    sampled_at_ = polls_;
    stack_ = own_code_ < most_own_code * static_cast<double>(polls_) ? text_of(memory.stack) : "";
    globals_.reset();
  } else if (polls_ - sampled_at_ > longest_period) {
    stack_.clear();
  } else if (stack_ == text_of(memory.stack)) {
    // The rest costs more to compare, so it waits for the next turn.
    const std::size_t now = std::hash<std::string_view>()(text_of(memory.globals));
    if (globals_ == now) period_ = polls_ - sampled_at_;
    if (globals_) stack_.clear();
    globals_ = now;
    sampled_at_ = polls_;
  }
  if (globals_ && !stack_.empty()) watch_objects(memory);
}

}  // namespace joulecast
