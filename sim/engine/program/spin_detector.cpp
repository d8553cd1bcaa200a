#include "sim/engine/program/spin_detector.hpp"

#include <algorithm>
#include <string_view>

namespace joulecast {
namespace {

constexpr long longest_period = 64;
/// Of a poll, in the mean. More is work, perhaps on the heap alone.
constexpr Seconds most_own_code(3e-7);

std::size_t hash_of(std::span<const std::byte> bytes, std::size_t most) {
  return std::hash<std::string_view>()({reinterpret_cast<const char*>(bytes.data()), std::min(bytes.size(), most)});
}

}  // namespace

void SpinDetector::note(Seconds own_code, std::span<const std::byte> stack, std::span<const std::byte> globals) {
  constexpr std::size_t most_stack = 1U << 13U, most_globals = 1U << 18U;
  if (period_ > 0) return;
  own_code_ += own_code;
  if (++polls_ == 2 * sampled_at_) {
    const bool is_tight = own_code_ < most_own_code * static_cast<double>(polls_);
    sampled_at_ = polls_;
    stack_ = is_tight ? hash_of(stack, most_stack) : 0;
    globals_ = is_tight ? hash_of(globals, most_globals) : 0;
  } else if (stack_ != 0 && polls_ - sampled_at_ <= longest_period && hash_of(stack, most_stack) == stack_) {
    if (hash_of(globals, most_globals) == globals_) period_ = polls_ - sampled_at_;
    stack_ = 0;
  }
}

}  // namespace joulecast
