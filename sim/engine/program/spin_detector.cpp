#include "sim/engine/program/spin_detector.hpp"

#include <algorithm>
#include <string_view>

namespace joulecast {
namespace {

constexpr long longest_period = 64;
constexpr std::size_t most_stack = 1U << 13U, most_globals = 1U << 18U;
/// Of a poll, in the mean. More is work, perhaps on the heap alone.
constexpr Seconds most_own_code(3e-7);

std::string_view start_of(std::span<const std::byte> bytes, std::size_t most) {
  return {reinterpret_cast<const char*>(bytes.data()), std::min(bytes.size(), most)};
}

}  // namespace

void SpinDetector::note(Seconds own_code, std::span<const std::byte> stack, std::span<const std::byte> globals) {
  if (period_ > 0) return;
  own_code_ += own_code;
  if (++polls_ >= 2 * sampled_at_ + 32) {
    sampled_at_ = polls_;
    stack_ = own_code_ < most_own_code * static_cast<double>(polls_) ? start_of(stack, most_stack) : "";
    globals_.reset();
  } else if (polls_ - sampled_at_ <= longest_period && stack_ == start_of(stack, most_stack)) {
    // The globals cost more to compare, so they wait for the next turn.
    const std::size_t now = std::hash<std::string_view>()(start_of(globals, most_globals));
    if (globals_ == now) period_ = polls_ - sampled_at_;
    if (globals_) stack_.clear();
    globals_ = now;
    sampled_at_ = polls_;
  }
}

}  // namespace joulecast
