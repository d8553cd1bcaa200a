#include "sim/model/governor.hpp"

#include <algorithm>
#include <cmath>

namespace joulecast {
namespace {

constexpr Seconds shortest_period{1e-5};
constexpr double reviews_per_window = 16;
constexpr double least_duty = 1e-3;

/// A bound on package power: every core at its full rate, and the memory saturated.
Watts most_power(const Platform& platform, int ranks, const OperatingPoint& point) {
  const Watts core = std::max(platform.dense.rate * platform.dense.energy_per_flop,
                              platform.streaming.rate * platform.streaming.energy_per_flop);
  const Seconds second(1);
  const Load flat_out{{}, core * second * (ranks * point.speed), platform.memory.socket_bandwidth * second};
  return polling_power(platform, ranks, point) + package_energy(platform, flat_out, point) / second;
}

}  // namespace

Hertz top_clock(const Platform& platform, const Throttle& throttle, WorkClass main_class) {
  return std::min(platform.arithmetic(main_class).turbo, throttle.frequency.value_or(platform.clock.max));
}

Governor::Governor(const Platform& platform, const Throttle& throttle, WorkClass main_class, int ranks)
    : platform_(platform),
      ranks_(ranks),
      cap_(throttle.power_cap.value_or(platform.socket.tdp)),
      top_(operating_point(platform, top_clock(platform, throttle, main_class))),
      point_(top_),
      can_bind_(ranks > 0 && most_power(platform, ranks, top_) > cap_) {
  // A job starts with its ranks polling.
  if (can_bind_) review(Seconds(1e-9), {}, cap_ * Seconds(1e-9));
}

Seconds Governor::period() const { return std::max(shortest_period, remembered_ / reviews_per_window); }

Watts Governor::expected_power(const OperatingPoint& point) const {
  Load load = done_;
  load.arithmetic = load.arithmetic * (point.speed * (remembered_ / remembered_at_base_));
  return polling_power(platform_, ranks_, point) + package_energy(platform_, load, point) / remembered_;
}

void Governor::review(Seconds elapsed, const Load& done, Joules drawn) {
  const double windows = elapsed / platform_.socket.rapl_window;
  const double kept = std::exp(-windows);
  const double weight = -std::expm1(-windows) / windows;
  remembered_ = remembered_ * kept + elapsed * weight;
  remembered_at_base_ = remembered_at_base_ * kept + elapsed * (weight * point_.speed);
  done_ = done_ * kept;
  done_ += done * weight;
  slack_ = slack_ * kept + (cap_ * elapsed - drawn) * weight;

  // Paying slack or debt back in under two reviews would overshoot.
  const Watts allowed = cap_ + slack_ / std::max(remembered_ / 4, 2 * elapsed);
  point_ = top_;
  if (expected_power(top_) <= allowed) return;
  Hertz low = platform_.clock.min * least_duty;
  Hertz high = top_.clock;
  while (high - low > low * 1e-4) {
    const Hertz middle = (low + high) / 2;
    (expected_power(operating_point(platform_, middle)) <= allowed ? low : high) = middle;
  }
  point_ = operating_point(platform_, low);
}

}  // namespace joulecast
