#include "sim/model/governor.hpp"

#include <algorithm>
#include <boost/math/tools/toms748_solve.hpp>
#include <cmath>

namespace joulecast {
namespace {

constexpr Seconds shortest_period{1e-5};
constexpr double reviews_per_window = 16;
constexpr double least_duty = 1e-3;
// A governor learns of a burst only afterwards. It keeps so much of what the cap leaves to the cores in hand.
constexpr double reserve = 0.002;

}  // namespace

Watts most_power(const Platform& platform, int ranks, const OperatingPoint& point) {
  const Watts core = std::max({platform.dense.rate * platform.dense.energy_per_flop,
                               platform.streaming.rate * platform.streaming.energy_per_flop,
                               platform.sparse.rate * platform.sparse.energy_per_flop});
  const Seconds second(1);
  const Load flat_out{{}, core * second * (ranks * point.speed), platform.memory.socket_bandwidth * second};
  return polling_power(platform, ranks, point) + package_energy(platform, flat_out, point) / second;
}

Watts power_limit(const Platform& platform, const Throttle& throttle) {
  return std::min(throttle.power_cap.value_or(platform.socket.tdp), platform.socket.tdp);
}

Hertz highest_clock(const Platform& platform, Hertz top, Watts allowed, const std::function<Watts(Hertz)>& draw) {
  const auto excess = [&](double clock) { return (draw(Hertz(clock)) - allowed).value; };
  const double at_top = excess(top.value);
  if (at_top <= 0) return top;
  // Power bends where duty cycling starts, so the search keeps to one side of that.
  const double bend = std::min(top, platform.clock.min).value;
  const double at_bend = excess(bend);
  const auto root = [&](double low, double high, double below, double above) {
    std::uintmax_t turns = 60;
    const boost::math::tools::eps_tolerance<double> close(26);
    return Hertz(boost::math::tools::toms748_solve(excess, low, high, below, above, close, turns).first);
  };
  if (at_bend <= 0) return root(bend, top.value, at_bend, at_top);
  const double least = bend * least_duty;
  const double at_least = excess(least);
  return at_least >= 0 ? Hertz(least) : root(least, bend, at_least, at_bend);
}

Hertz top_clock(const Platform& platform, const Throttle& throttle, WorkClass main_class) {
  return std::min(platform.arithmetic(main_class).turbo, throttle.frequency.value_or(platform.clock.max));
}

Governor::Governor(const Platform& platform, const Throttle& throttle, WorkClass main_class, int ranks)
    : platform_(platform),
      ranks_(ranks),
      cap_(power_limit(platform, throttle) * (1 - reserve) + platform.power.awake * reserve),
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
  load.dram_bytes = load.dram_bytes * (point.bandwidth * (remembered_ / remembered_at_full_bandwidth_));
  return polling_power(platform_, ranks_, point) + package_energy(platform_, load, point) / remembered_;
}

void Governor::review(Seconds elapsed, const Load& done, Joules drawn) {
  const double windows = elapsed / platform_.socket.rapl_window;
  const double kept = std::exp(-windows);
  const double weight = -std::expm1(-windows) / windows;
  remembered_ = remembered_ * kept + elapsed * weight;
  remembered_at_base_ = remembered_at_base_ * kept + elapsed * (weight * point_.speed);
  remembered_at_full_bandwidth_ = remembered_at_full_bandwidth_ * kept + elapsed * (weight * point_.bandwidth);
  done_ = done_ * kept;
  done_ += done * weight;
  slack_ = slack_ * kept + (cap_ * elapsed - drawn) * weight;

  // Paying slack or debt back in under two reviews would overshoot.
  const Watts allowed = cap_ + slack_ / std::max(remembered_ / 4, 2 * elapsed);
  point_ = top_;
  if (expected_power(top_) <= allowed) return;
  const auto draw = [&](Hertz clock) { return expected_power(operating_point(platform_, clock)); };
  point_ = operating_point(platform_, highest_clock(platform_, top_.clock, allowed, draw));
}

}  // namespace joulecast
