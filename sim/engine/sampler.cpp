#include "sim/engine/sampler.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <cstdio>
#include <cstdlib>

#include "sim/engine/delay_curve.hpp"
#include "sim/engine/outline.hpp"
#include "sim/engine/step_load.hpp"

namespace joulecast {
namespace {

double knob(const char* name, double fallback) { const char* v = getenv(name); return v ? atof(v) : fallback; }

// Costs are counted in messages, of which SimGrid handles about 150,000 a second.
const double cheap_run = knob("CHEAP", 20'000);    // is simulated whole
const double cheap_window = knob("WCOST", 3'000);  // windows grow to this cost
const double most_cost = knob("MOST", 600'000);
// Sampling goes on until the standard error is below this, which is relaxed slowly as the cost grows past that.
const double usual_error = knob("ERR", 0.007);
const double usual_cost = knob("USUAL", 50'000);
const double cool_factor = knob("COOL", 1.5);
const double depth_factor = knob("DEPTH", 4);

class Sampler {
 public:
  Sampler(const Kernel& kernel, const Platform& platform, const Layout& layout, const Throttle& throttle,
          Caches& caches, const WindowSimulator& simulate)
      : facts_(kernel.facts()),
        simulate_(simulate),
        dry_run_(kernel, platform, layout, caches),
        outline_(facts_, platform, layout, throttle, dry_run_) {
    for (int phase = 0; phase < std::ssize(facts_.phases); ++phase) {
      const long steps = facts_.phases[phase].steps;
      const double step_cost = outline_.events(phase) / static_cast<double>(std::max(1L, steps));
      const long cheap_steps = std::clamp(static_cast<long>(cheap_window / 2 / std::max(1.0, step_cost)), 1L, (long)knob("MAXW", 32));
      plans_.push_back({step_cost, cheap_steps, std::max(2L, cheap_steps), cheap_steps / 2});
      delays_.emplace_back(steps);
      whole_cost_ += outline_.events(phase);
    }
  }

  [[nodiscard]] bool worth_it() const { return whole_cost_ > cheap_run; }

  Prediction run() {
    outline_.play(delays_);
    for (int phase = 0; phase < std::ssize(plans_); ++phase) survey(phase);
    Bill bill = outline_.play(delays_);
    while (spent_ < most_cost && standard_error() / bill.time > tolerance() && refine()) bill = outline_.play(delays_);
    if (getenv("VERB")) fprintf(stderr, "spent %g windows %ld whole %g\n", spent_, windows_, whole_cost_);
    const double error = 2 * (standard_error() / bill.time);
    return {bill, facts_.useful_flops, outline_.tally(), error, std::nullopt};
  }

 private:
  /// How the windows of a phase are made.
  struct Plan {
    double step_cost;
    long warm_up;
    long measured;
    long cool_down;  // keeps the leading ranks at work while the last ones finish

    [[nodiscard]] long length() const { return warm_up + measured + cool_down; }
  };

  struct Measurement {
    DelayCurve::Sample sample;
    double depth;  // the time to fill the pipeline, in steps
  };

  [[nodiscard]] double tolerance() const { return usual_error * std::cbrt(spent_ / usual_cost); }

  [[nodiscard]] Seconds standard_error() const {
    double error = 0;
    for (const DelayCurve& curve : delays_) error = std::hypot(error, curve.standard_error().value);
    return Seconds(error);
  }

  /// Finds how long a phase takes to settle, and spreads its first windows evenly.
  void survey(int phase) {
    Plan& plan = plans_[phase];
    const long steps = facts_.phases[phase].steps;
    const long strata = outline_.events(phase) > whole_cost_ / 3 ? 4 : 1;
    for (long stratum = 0; stratum < strata && steps > 0;) {
      if (stratum == 0 && steps <= (2 * strata + 1) * plan.length() / 2 + plan.warm_up) {
        delays_[phase].add(measure(phase, 0, 0, steps).sample);
        return;
      }
      const Measurement found = measure_in(phase, steps * stratum / strata, steps / strata);
      const long settled = facts_.phases[phase].pipelined ? 1 + std::lround(depth_factor * found.depth) : 1;
      if (stratum == 0 && settled > plan.warm_up) {
        plan.warm_up = settled + settled / 4;
        plan.measured = std::max(plan.measured, plan.warm_up / 2);
        plan.cool_down = std::max(plan.cool_down, std::lround(cool_factor * found.depth + 0.2));
        continue;
      }
      delays_[phase].add(found.sample);
      ++stratum;
    }
  }

  /// Adds the window that removes the most doubt for its cost. False if there is no room for one.
  bool refine() {
    std::optional<DelayCurve::Gap> best;
    int best_phase = 0;
    double best_gain = 0;
    for (int phase = 0; phase < std::ssize(plans_); ++phase) {
      const Plan& plan = plans_[phase];
      const auto gap = delays_[phase].worst_gap(plan.measured);
      const double gain = gap ? std::pow(gap->doubt.value, 2) / (plan.step_cost * static_cast<double>(plan.length())) : 0;
      if (gain <= best_gain) continue;
      best = gap;
      best_phase = phase;
      best_gain = gain;
    }
    if (best) delays_[best_phase].add(measure_in(best_phase, best->first, best->steps).sample);
    return best.has_value();
  }

  /// Measures near the middle of a range of steps.
  Measurement measure_in(int phase, long first, long steps) {
    const Plan& plan = plans_[phase];
    const long start = first + std::lround((0.25 + 0.5 * scattered(windows_)) * static_cast<double>(steps - plan.measured));
    if (start > plan.warm_up) return measure(phase, start, plan.warm_up, plan.measured);
    // From the start of its phase a window needs no warming up, but the filling of the pipeline must not be averaged in.
    const long warm_up = std::min(plan.warm_up, first + steps - plan.measured);
    return measure(phase, warm_up, warm_up, plan.measured);
  }

  Measurement measure(int phase, long first, long warm_up, long steps) {
    const long cool_down = std::min(plans_[phase].cool_down, facts_.phases[phase].steps - first - steps);
    const bool shortened = warm_up > 0 && !facts_.phases[phase].pipelined;
    const Window window{phase, first - warm_up, warm_up + steps + cool_down, shortened, outline_.points_at(phase, first)};
    std::vector<Seconds> busy(window.steps);
    // Backward, to leave the caches as the window's first step needs them.
    for (long step = window.steps - 1; step >= 0; --step) {
      const StepLoad load = dry_run_.step(phase, window.first + step);
      busy[step] = load.busy_time(window.points);
      spent_ += load.events;
    }
    const std::vector<Seconds> ends = simulate_(window);
    ++windows_;
    if (getenv("STEPS") && phase == atoi(getenv("STEPS"))) for (long s = 0; s < window.steps; ++s) fprintf(stderr, "S %ld %.3g %.3g\n", window.first + s, busy[s].value, (ends[s] - (s ? ends[s-1] : Seconds()) - busy[s]).value);
    const Seconds warm = warm_up > 0 ? ends[warm_up - 1] : Seconds();
    const Seconds step_time = (ends[warm_up + steps - 1] - warm) / static_cast<double>(steps);
    const Seconds delay = step_time - std::reduce(busy.begin() + warm_up, busy.end() - cool_down) / static_cast<double>(steps);
    Seconds lead_in;
    if (facts_.phases[phase].pipelined) {
      lead_in = warm - std::reduce(busy.begin(), busy.begin() + warm_up) - delay * static_cast<double>(warm_up);
    }
    if (getenv("VERB")) fprintf(stderr, "ph %d at %ld-%ld+%ld busy %g delay %g lead %g\n", phase, first, warm_up, steps, busy.back().value, delay.value, lead_in.value);
    return {{first, steps, delay, lead_in}, step_time > Seconds() ? lead_in / step_time : 0};
  }

  const Kernel::Facts& facts_;
  const WindowSimulator& simulate_;
  DryRun dry_run_;
  Outline outline_;
  std::vector<Plan> plans_;
  std::vector<DelayCurve> delays_;
  double whole_cost_ = 0;
  double spent_ = 0;
  long windows_ = 0;
};

}  // namespace

std::optional<Prediction> sample(const Kernel& kernel, const Platform& platform, const Layout& layout,
                                 const Throttle& throttle, Caches& caches, const WindowSimulator& simulate) {
  Sampler sampler(kernel, platform, layout, throttle, caches, simulate);
  if (!sampler.worth_it() && !kernel.solver_limit()) return std::nullopt;
  return sampler.run();
}

}  // namespace joulecast
