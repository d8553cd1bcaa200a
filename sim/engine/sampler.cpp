#include "sim/engine/sampler.hpp"

#include <algorithm>
#include <cmath>

#include "sim/engine/clock_ladder.hpp"
#include "sim/engine/delay_curve.hpp"
#include "sim/engine/outline.hpp"
#include "sim/engine/phase_sampler.hpp"
#include "sim/engine/step_load.hpp"
#include "sim/model/governor.hpp"

namespace joulecast {
namespace {

// Costs are counted in messages, of which SimGrid handles some 300,000 a second.
constexpr double cheap_run = 80'000;  // is simulated whole
constexpr double most_cost = 1'200'000;

/// Sampling goes on until the standard error is below this, which is relaxed as the cost grows.
double tolerance(double cost) { return 0.007 * std::pow(cost / 50'000, 0.38); }

// Errors that no window shows, as shares of the run's time. They were set from differences between `sampled` and
// `full`.
constexpr double outline_error = 0.004;  // one step stands for its cell, and the skeleton for the library
// Times the share of delay in the run: which message wins a link depends on the ranks' whole history.
constexpr double error_of_delay = 0.01;
// Times the share of the clock that a cap or a set clock takes: a window holds the clocks still, and at few values.
constexpr double error_of_capping = 0.03;

/// Of the run's time, relative.
double standard_error(const std::vector<DelayCurve>& delays, const Bill& bill) {
  double error = 0;
  for (const DelayCurve& curve : delays) error = std::hypot(error, curve.standard_error() / bill.time);
  return error;
}

double hidden_error(const Bill& bill, double delay_share, Hertz top) {
  Hertz slowest = top;
  for (const SocketEnergy& socket : bill.sockets) {
    if (socket.mean_clock > Hertz()) slowest = std::min(slowest, socket.mean_clock);
  }
  return outline_error + error_of_delay * delay_share + error_of_capping * (1 - slowest / top);
}

}  // namespace

std::vector<Prediction> sample(const Kernel& kernel, const Platform& platform, const Layout& layout,
                               std::span<const Throttle> throttles, Caches& caches, const WindowSimulator& simulate) {
  const Kernel::Facts& facts = kernel.facts();
  DryRun dry_run(kernel, platform, layout, caches);
  Outline outline(facts, platform, layout, dry_run);
  PhaseSampler::Bench bench{simulate, dry_run, outline};
  std::vector<DelayCurve> delays;
  delays.reserve(facts.phases.size());
  std::vector<PhaseSampler> phases;
  double whole_cost = 0;
  for (int index = 0; index < std::ssize(facts.phases); ++index) {
    phases.emplace_back(index, facts.phases[index], bench, delays.emplace_back(facts.phases[index].steps));
    whole_cost += outline.events(index);
  }
  // Where windows take a good part of the run, its pipeline never settles, and sampling is both dear and doubtful.
  const auto is_better_whole = [&] {
    return whole_cost <= std::clamp(4 * bench.spent, cheap_run, most_cost) && !kernel.solver_limit() &&
           !kernel.solver_starts_slowly();
  };
  if (is_better_whole()) return {};

  const Seconds without_delay = outline.play_plain(delays).time;
  for (int index = 0; index < std::ssize(phases); ++index) phases[index].survey(outline.events(index) > whole_cost / 3);
  if (is_better_whole()) return {};
  Bill bill = outline.play_plain(delays);
  while (bench.spent < std::min(most_cost, whole_cost) && standard_error(delays, bill) > tolerance(bench.spent)) {
    PhaseSampler& best = *std::ranges::max_element(phases, {}, &PhaseSampler::promise);
    if (best.promise() == 0) break;
    best.refine();
    bill = outline.play_plain(delays);
  }

  ClockLadder ladder(platform, outline, delays, [&](double share) {
    std::vector<DelayCurve> slower;
    slower.reserve(phases.size());
    for (const PhaseSampler& phase : phases) slower.push_back(phase.repeat(platform, share));
    return slower;
  });
  const double delay_share = std::abs(1 - without_delay / bill.time);
  std::vector<Prediction> predictions;
  for (const Throttle& throttle : throttles) {
    Bill own = throttle.is_set() ? outline.play(throttle, std::bind_front(&ClockLadder::step_time, &ladder)) : bill;
    const double hidden = hidden_error(own, delay_share, top_clock(platform, {}, facts.main_class));
    const double error = std::hypot(2 * standard_error(delays, bill), hidden);
    predictions.push_back({std::move(own), facts.useful_flops, outline.tally(), error, std::nullopt});
  }
  return predictions;
}

}  // namespace joulecast
