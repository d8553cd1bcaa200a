#include "sim/engine/program/spin_detector.hpp"

#include <dlfcn.h>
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
/// So many bytes are compared where a word of the stack points.
constexpr std::size_t object_size = 512;
/// Of a poll, in the mean. More is work, wherever it leaves its traces.
constexpr Seconds most_own_code(3e-7);

std::string_view text_of(std::span<const std::byte> bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

/// The simulator's own variables, or a shared library's. The loader does not know a rank's copies.
bool is_shared_global(std::uintptr_t address) {
  Dl_info object{};
  return dladdr(bridge::as<void*>(address), &object) != 0;
}

}  // namespace

std::size_t SpinDetector::hash_of_objects() const {
  std::size_t hash = 0;
  for (const std::uintptr_t address : objects_) {
    // It may be no pointer at all, so the kernel must do the reading.
    std::array<std::byte, object_size> object{};
    const iovec from{bridge::as<void*>(address), object.size()};
    const iovec to{object.data(), object.size()};
    process_vm_readv(getpid(), &to, 1, &from, 1, 0);
    hash = 31 * hash + std::hash<std::string_view>()(text_of(object));
  }
  return hash;
}

void SpinDetector::choose_objects(const Memory& memory) {
  for (std::size_t word = 0; word < std::min(most_words, memory.stack.size() / sizeof(void*)); ++word) {
    std::uintptr_t address = 0;
    std::memcpy(&address, &memory.stack[word * sizeof address], sizeof address);
    const auto is_near = [&](std::span<const std::byte> range, std::size_t below) {
      return address + below - bridge::word_of(range.data()) < below + range.size();
    };
    // The simulator's frames lie below the stack, and the lowest addresses are never mapped.
    if (address > most_bytes && !is_near(memory.stack, most_bytes) && !is_near(memory.ours, object_size) &&
        !is_shared_global(address))
      objects_.push_back(address);
  }
}

void SpinDetector::before_own_code() {
  if (!objects_.empty()) contents_ = hash_of_objects();
}

void SpinDetector::after_own_code() {
  if (!objects_.empty() && hash_of_objects() != contents_) stack_.clear();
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
  if (globals_ && !stack_.empty()) choose_objects(memory);
}

}  // namespace joulecast
