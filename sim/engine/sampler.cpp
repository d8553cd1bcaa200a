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

// Of a run that is simulated whole after some windows. Those have moved SimGrid's clock on, so its rounding settles
// ties between messages otherwise than in `full`.
constexpr double error_of_ties = 0.01;

bool has_clocks_of(const Bill& bill, const Bill& other) {
  const auto alike = [](Hertz one, Hertz another) { return std::abs((one - another).value) <= 1e-9 * one.value; };
  return std::ranges::equal(bill.sockets, other.sockets, alike, &SocketEnergy::mean_clock, &SocketEnergy::mean_clock);
}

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

class Sampler {
 public:
  Sampler(const Kernel& kernel, const Platform& platform, const Layout& layout, Caches& caches,
          const Simulators& simulate)
      : kernel_(kernel),
        platform_(platform),
        simulate_(simulate),
        dry_run_(kernel, platform, layout, caches),
        outline_(kernel.facts(), platform, layout, dry_run_),
        bench_{simulate.window, dry_run_, outline_} {
    const std::vector<Phase>& phases = kernel.facts().phases;
    delays_.reserve(phases.size());
    for (int index = 0; index < std::ssize(phases); ++index) {
      phases_.emplace_back(index, phases[index], bench_,
                           delays_.emplace_back(phases[index].steps, phases[index].is_uniform));
      whole_cost_ += outline_.events(index);
    }
  }

  std::vector<Prediction> predict(std::span<const Throttle> throttles) {
    if (is_better_whole()) return {simulate_.whole(throttles.front())};
    const Seconds without_delay = outline_.play_plain(delays_).time;
    for (int index = 0; index < std::ssize(phases_); ++index)
      phases_[index].survey(outline_.events(index) > whole_cost_ / 3);
    const bool is_whole = is_better_whole();
    Prediction plain = is_whole ? simulate_.whole({}) : refined();
    const Bill outlined = is_whole ? outline_.play_plain(delays_) : plain.bill;
    const double delay_share = std::abs(1 - without_delay / outlined.time);
    const auto error_of = [&](const Bill& bill) {
      return std::hypot(2 * standard_error(delays_, outlined),
                        hidden_error(bill, delay_share, top_clock(platform_, {}, kernel_.facts().main_class)));
    };
    plain.sampling_error = is_whole ? error_of_ties : error_of(plain.bill);
    std::vector<Prediction> predictions(throttles.size(), plain);
    if (std::ranges::none_of(throttles, &Throttle::is_set)) return predictions;

    ClockLadder ladder(platform_, outline_, delays_, std::bind_front(&Sampler::repeat, this));
    const Bill unthrottled = is_whole ? ladder.match(plain.bill.time) : outlined;
    for (std::size_t i = 0; i < throttles.size(); ++i) {
      if (!throttles[i].is_set()) continue;
      Bill bill = ladder.play(throttles[i]);
      if (has_clocks_of(bill, unthrottled)) continue;
      predictions[i].sampling_error = error_of(bill);
      predictions[i].bill = std::move(bill);
    }
    return predictions;
  }

 private:
  /// Where windows take a good part of the run, its pipeline never settles, and sampling is both dear and doubtful.
  [[nodiscard]] bool is_better_whole() const {
    return whole_cost_ <= std::clamp(4 * bench_.spent, cheap_run, most_cost) && !kernel_.solver_limit() &&
           !kernel_.solver_starts_slowly();
  }

  Prediction refined() {
    Bill bill = outline_.play_plain(delays_);
    while (bench_.spent < std::min(most_cost, whole_cost_) && standard_error(delays_, bill) > tolerance(bench_.spent)) {
      PhaseSampler& best = *std::ranges::max_element(phases_, {}, &PhaseSampler::promise);
      if (best.promise() == 0) break;
      best.refine();
      bill = outline_.play_plain(delays_);
    }
    const Kernel::Facts& facts = kernel_.facts();
    return {bill, facts.useful_of(outline_.tally()), outline_.tally(), 0, std::nullopt, facts.tuned, facts.iterations};
  }

  [[nodiscard]] std::vector<DelayCurve> repeat(double share) const {
    std::vector<DelayCurve> slower;
    slower.reserve(phases_.size());
    for (const PhaseSampler& phase : phases_) slower.push_back(phase.repeat(platform_, share));
    return slower;
  }

  const Kernel& kernel_;
  const Platform& platform_;
  const Simulators& simulate_;
  DryRun dry_run_;
  Outline outline_;
  PhaseSampler::Bench bench_;
  std::vector<DelayCurve> delays_;
  std::vector<PhaseSampler> phases_;
  double whole_cost_ = 0;
};

}  // namespace

std::vector<Prediction> sample(const Kernel& kernel, const Platform& platform, const Layout& layout,
                               std::span<const Throttle> throttles, Caches& caches, const Simulators& simulate) {
  return Sampler(kernel, platform, layout, caches, simulate).predict(throttles);
}

}  // namespace joulecast
