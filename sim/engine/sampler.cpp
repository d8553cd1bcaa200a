#include "sim/engine/sampler.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>
#include <cstdio>
#include <cstdlib>

#include "sim/engine/delay_curve.hpp"
#include "sim/engine/outline.hpp"
#include "sim/engine/step_load.hpp"
#include "sim/model/governor.hpp"

namespace joulecast {
namespace {

double knob(const char* name, double fallback) { const char* v = getenv(name); return v ? atof(v) : fallback; }

// Costs are counted in messages, of which SimGrid handles some 300,000 a second.
const double cheap_run = knob("CHEAP", 80'000);     // is simulated whole
const double cheap_window = knob("WCOST", 3'000);  // windows grow to this cost
constexpr long longest_cheap_window = 32;
const double most_cost = knob("MOST", 1'200'000);

// Sampling goes on until the standard error is below this, which is relaxed slowly as the cost grows past that.
const double usual_error = knob("ERR", 0.007);
const double usual_cost = knob("USUAL", 50'000);
const double relax = knob("RELAX", 0.333);

// Errors that no window shows, as shares of the run's time. They were set so that sampling_error covers about 19 in 20
// differences from `full`.
const double outline_error = knob("FLOOR", 0.004);     // one step stands for its cell, and the skeleton for the library
const double error_of_delay = knob("EDELAY", 0.01);    // times the share of delay: which message wins a link is chaotic
const double error_of_capping = knob("ECAP", 0.03);  // times the share of the clock that a cap takes: windows hold it still

/// The windows of one phase, and what they have shown.
class PhaseSampler {
 public:
  /// What all phases use.
  struct Bench {
    const WindowSimulator& simulate;
    DryRun& dry_run;
    const Outline& outline;
    double spent = 0;
    long windows = 0;
  };

  /// Keeps references to `bench` and `delays`.
  PhaseSampler(int index, Phase phase, Bench& bench, DelayCurve& delays)
      : index_(index),
        phase_(phase),
        bench_(bench),
        delays_(delays),
        step_cost_(std::max(1.0, bench.outline.events(index) / static_cast<double>(std::max(1L, phase.steps)))),
        warm_up_(std::clamp(static_cast<long>(cheap_window / 2 / step_cost_), 1L, (long)knob("MAXW", longest_cheap_window))),
        measured_(std::max(2L, warm_up_)),
        cool_down_(warm_up_ / 2),
        visits_(phase.period) {}

  /// Finds how long the phase takes to settle, and spreads its first windows evenly.
  void survey(bool is_main) {
    if (phase_.steps == 0) return;
    const long strata = is_main ? 4 : 1;
    // The first step starts cold, and the last may be short. That shows in a phase of few steps.
    const long margin = is_main && !phase_.pipelined() && phase_.steps < 100 ? 1 : 0;
    const long inner = phase_.steps - 2 * margin;
    for (long stratum = 0; stratum < strata;) {
      if (stratum == 0 && inner <= (2 * strata + 1) * length() / 2 + warm_up_) {
        delays_.add(measure(0, 0, phase_.steps).sample);
        return;
      }
      const Measurement found = measure_in(margin + inner * stratum / strata, inner / strata);
      if (stratum == 0 && lengthen_for(found.depth)) continue;
      delays_.add(found.sample);
      ++stratum;
    }
    if (margin == 0) return;
    const Seconds first = measure(0, 0, 1).sample.delay;
    delays_.set_ends(first, measure(phase_.steps - 1, 1, 1).sample.delay);
  }

  /// The variance that the next window may remove, for its cost. Zero if there is no room for one.
  [[nodiscard]] double promise() const {
    const auto gap = delays_.worst_gap(measured_);
    return gap ? std::pow(gap->doubt.value, 2) / (step_cost_ * static_cast<double>(length())) : 0;
  }

  void refine() {
    if (const auto gap = delays_.worst_gap(measured_)) delays_.add(measure_in(gap->first, gap->steps).sample);
  }

 private:
  struct Measurement {
    DelayCurve::Sample sample;
    double depth;  // the time to fill the pipeline, in steps
  };

  [[nodiscard]] long length() const { return warm_up_ + measured_ + cool_down_; }

  /// False if windows are long enough for a pipeline of this depth.
  bool lengthen_for(double depth) {
    const long settled = 1 + std::lround((phase_.settling == 12 ? knob("RING", 12) : phase_.settling) * depth);
    if (settled <= warm_up_) return false;
    warm_up_ = settled + settled / 4;
    measured_ = std::max(measured_, warm_up_ / 2);
    cool_down_ = std::max(cool_down_, std::lround(1.5 * depth + 0.2));
    return true;
  }

  /// Where to start in a range of steps: near its middle, at the turn of the period that has been seen least.
  long choose_start(long first, long steps) {
    const long room = steps - measured_;
    const long middle = first + std::lround((0.25 + 0.5 * scattered(bench_.windows)) * static_cast<double>(room));
    const auto demerit = [&](long start) {
      long seen = 0;
      for (long step = start; step < start + measured_; ++step) seen += visits_[step % phase_.period];
      return std::pair(seen, std::abs(start - middle));
    };
    long best = middle;
    const long reach = phase_.period / 2;
    for (long start = std::max(first, middle - reach); start <= std::min(first + room, middle + reach); ++start) {
      if (demerit(start) < demerit(best)) best = start;
    }
    for (long step = best; step < best + measured_; ++step) ++visits_[step % phase_.period];
    return best;
  }

  Measurement measure_in(long first, long steps) {
    const long start = choose_start(first, steps);
    if (start >= warm_up_) return measure(start, warm_up_, measured_);
    // From the start of its phase a window needs no warming up, but the filling of the pipeline must not be averaged
    // in.
    const long warm_up = std::min(warm_up_, first + steps - measured_);
    return measure(warm_up, warm_up, measured_);
  }

  Measurement measure(long first, long warm_up, long steps) {
    const long cool_down = std::min(cool_down_, phase_.steps - first - steps);
    const long stand_ins = phase_.pipelined() ? warm_up * knob("SI", 0.34) : std::min(1L, warm_up);
    const Window window{index_, first - warm_up, warm_up + steps + cool_down, stand_ins,
                        bench_.outline.points_at(index_, first)};
    std::vector<Seconds> busy(window.steps);
    // Backward, to leave the caches as the window's first step needs them.
    for (long step = window.steps - 1; step >= 0; --step) {
      const StepLoad load = bench_.dry_run.step(index_, window.first + step, step < stand_ins);
      busy[step] = load.busy_time(window.points);
      bench_.spent += load.events;
    }
    const std::vector<Seconds> ends = bench_.simulate(window);
    ++bench_.windows;
    if (getenv("STEPS") && index_ == atoi(getenv("STEPS"))) for (long s = 0; s < window.steps; ++s) fprintf(stderr, "S %ld %.3g %.3g\n", window.first + s, busy[s].value, (ends[s] - (s ? ends[s-1] : Seconds()) - busy[s]).value);
    const Seconds warm = warm_up > 0 ? ends[warm_up - 1] : Seconds();
    const Seconds step_time = (ends[warm_up + steps - 1] - warm) / static_cast<double>(steps);
    const Seconds delay = step_time - std::reduce(busy.begin() + warm_up, busy.end() - cool_down) / static_cast<double>(steps);
    Seconds lead_in;
    if (phase_.pipelined()) {
      lead_in = warm - std::reduce(busy.begin(), busy.begin() + warm_up) - delay * static_cast<double>(warm_up);
    }
    if (getenv("VERB")) fprintf(stderr, "ph %d at %ld-%ld+%ld busy %g delay %g lead %g\n", index_, first, warm_up, steps, busy.back().value, delay.value, lead_in.value);
    return {{first, steps, delay, lead_in}, step_time > Seconds() ? lead_in / step_time : 0};
  }

  int index_;
  Phase phase_;
  Bench& bench_;
  DelayCurve& delays_;
  double step_cost_;
  long warm_up_;
  long measured_;
  long cool_down_;            // keeps the leading ranks at work while the last ones finish
  std::vector<long> visits_;  // measured steps, by turn of the period
};

/// Of the run's time, relative.
double standard_error(const std::vector<DelayCurve>& delays, const Bill& bill) {
  double error = 0;
  for (const DelayCurve& curve : delays) error = std::hypot(error, curve.standard_error() / bill.time);
  return error;
}

double hidden_error(const Bill& bill, Seconds without_delay, Hertz top) {
  Hertz slowest = top;
  for (const SocketEnergy& socket : bill.sockets) {
    if (socket.mean_clock > Hertz()) slowest = std::min(slowest, socket.mean_clock);
  }
  return outline_error + error_of_delay * std::abs(1 - without_delay / bill.time) + error_of_capping * (1 - slowest / top);
}

}  // namespace

std::optional<Prediction> sample(const Kernel& kernel, const Platform& platform, const Layout& layout,
                                 const Throttle& throttle, Caches& caches, const WindowSimulator& simulate) {
  const Kernel::Facts& facts = kernel.facts();
  DryRun dry_run(kernel, platform, layout, caches);
  Outline outline(facts, platform, layout, throttle, dry_run);
  PhaseSampler::Bench bench{simulate, dry_run, outline};
  std::vector<DelayCurve> delays;
  delays.reserve(facts.phases.size());
  std::vector<PhaseSampler> phases;
  double whole_cost = 0;
  for (int index = 0; index < std::ssize(facts.phases); ++index) {
    phases.emplace_back(index, facts.phases[index], bench, delays.emplace_back(facts.phases[index].steps));
    whole_cost += outline.events(index);
  }
  if (whole_cost <= cheap_run && !kernel.solver_limit()) return std::nullopt;

  const Seconds without_delay = outline.play(delays).time;
  for (int index = 0; index < std::ssize(phases); ++index) phases[index].survey(outline.events(index) > whole_cost / 3);
  Bill bill = outline.play(delays);
  while (bench.spent < std::min(most_cost, whole_cost) && standard_error(delays, bill) > usual_error * std::pow(bench.spent / usual_cost, relax)) {
    PhaseSampler& best = *std::ranges::max_element(phases, {}, &PhaseSampler::promise);
    if (best.promise() == 0) break;
    best.refine();
    bill = outline.play(delays);
  }
  if (getenv("VERB")) fprintf(stderr, "spent %g windows %ld whole %g\n", bench.spent, bench.windows, whole_cost);
  const double hidden = hidden_error(bill, without_delay, top_clock(platform, throttle, facts.main_class));
  const double error = std::hypot(2 * standard_error(delays, bill), hidden);
  return Prediction{bill, facts.useful_flops, outline.tally(), error, std::nullopt};
}

}  // namespace joulecast
