#include "sim/engine/phase_sampler.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace joulecast {
namespace {

// Where steps are cheap, windows grow to so many messages, or so many measured steps.
constexpr double cheap_window = 3'000;
constexpr long longest_cheap_window = 32;
constexpr double drained_window = 20'000;

// Halos join all links into one system, which SimGrid solves again whenever a message ends. In a uniform phase, events
// within this share of a step's work therefore pass as one. That moves pcg on 1,296 ranks by under 0.1 %.
constexpr double grain_share = 2e-5;

}  // namespace

PhaseSampler::PhaseSampler(int index, Phase phase, Bench& bench, DelayCurve& delays)
    : index_(index),
      phase_(phase),
      bench_(bench),
      delays_(delays),
      step_cost_(std::max(1.0, bench.outline.events(index) / static_cast<double>(std::max(1L, phase.steps)))),
      warm_up_(std::clamp(static_cast<long>(cheap_window / 2 / step_cost_), 1L, longest_cheap_window)),
      measured_(std::max(phase.is_uniform ? 1L : 2L, warm_up_)),
      // A ring lets ranks get a step ahead even where it fills quickly, and a last step without them is too quick.
      cool_down_(std::max(warm_up_ / 2, phase.settling == rings_settle ? 2L : 0L)),
      visits_(phase.period) {}

void PhaseSampler::survey(bool is_main) {
  if (phase_.steps == 0) return;
  if (phase_.is_uniform) {
    survey_uniform();
    return;
  }
  const long strata = is_main ? 4 : 1;
  // The first step starts cold, and the last may be short. That shows in a phase of few steps.
  const long margin = is_main && !phase_.pipelined() && phase_.steps < 100 ? 1 : 0;
  const long inner = phase_.steps - 2 * margin;
  for (long stratum = 0; stratum < strata;) {
    if (stratum == 0 && inner <= (2 * strata + 1) * length() / 2 + warm_up_) {
      keep(measure(0, 0, phase_.steps));
      return;
    }
    const Measurement found = measure_in(margin + inner * stratum / strata, inner / strata);
    if (stratum == 0 && lengthen_for(found.depth)) continue;
    keep(found);
    ++stratum;
  }
  if (margin == 0) return;
  const Measurement first = measure(0, 0, 1);
  const Measurement last = measure(phase_.steps - 1, 1, 1);
  delays_.set_ends(first.sample.delay, last.sample.delay);
  ends_ = {first.plan, last.plan};
}

void PhaseSampler::survey_uniform() {
  if (phase_.pipelined()) {
    warm_up_ = measured_ = std::clamp(static_cast<long>(drained_window / step_cost_), 2L, longest_cheap_window);
    cool_down_ = 0;
  } else if (phase_.is_long && warm_up_ == 1) {
    warm_up_ = 0;
  }
  keep(phase_.steps <= length() ? measure(0, 0, phase_.steps) : measure(warm_up_, warm_up_, measured_));
}

void PhaseSampler::keep(const Measurement& found) {
  delays_.add(found.sample);
  kept_.push_back(found.plan);
}

DelayCurve PhaseSampler::repeat(const Platform& platform, double share) const {
  if (phase_.is_prelude) return delays_;  // it has no work for a clock to slow
  const auto again = [&](Plan plan) {
    plan.window.points = slowed(platform, plan.window.points, share);
    return carry_out(plan).sample;
  };
  DelayCurve delays(phase_.steps);
  for (const Plan& plan : kept_) delays.add(again(plan));
  if (ends_.empty()) return delays;
  const Seconds first = again(ends_.front()).delay;
  delays.set_ends(first, again(ends_.back()).delay);
  return delays;
}

double PhaseSampler::promise() const {
  const auto gap = delays_.worst_gap(measured_);
  return gap ? std::pow(gap->doubt.value, 2) / (step_cost_ * static_cast<double>(length())) : 0;
}

void PhaseSampler::refine() {
  if (const auto gap = delays_.worst_gap(measured_)) keep(measure_in(gap->first, gap->steps));
}

bool PhaseSampler::lengthen_for(double depth) {
  const long settled = 1 + std::lround(phase_.settling * depth);
  if (settled <= warm_up_) return false;
  warm_up_ = settled + settled / 4;
  measured_ = std::max(measured_, warm_up_ / 2);
  cool_down_ = std::max(cool_down_, std::lround(1.5 * depth + 0.2));
  return true;
}

long PhaseSampler::choose_start(long first, long steps) {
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

PhaseSampler::Measurement PhaseSampler::measure_in(long first, long steps) {
  const long start = choose_start(first, steps);
  if (start >= warm_up_) return measure(start, warm_up_, measured_);
  // From the start of its phase a window needs no warming up, but the filling of the pipeline must not be averaged in.
  const long warm_up = std::min(warm_up_, first + steps - measured_);
  return measure(warm_up, warm_up, measured_);
}

PhaseSampler::Measurement PhaseSampler::measure(long first, long warm_up, long steps) {
  const long cool_down = std::min(cool_down_, phase_.steps - first - steps);
  const long stand_ins = phase_.pipelined() ? warm_up / 3 : std::min(1L, warm_up);
  const Window window{index_, first - warm_up, warm_up + steps + cool_down, stand_ins,
                      bench_.outline.points_at(index_, first)};
  return carry_out({window, warm_up, steps});
}

PhaseSampler::Measurement PhaseSampler::carry_out(const Plan& plan) const {
  auto [window, warm_up, steps] = plan;
  std::vector<Seconds> busy(window.steps);
  Seconds waited;
  // Backward, to leave the caches as the window's first step needs them.
  for (long step = window.steps - 1; step >= 0; --step) {
    const StepLoad load = bench_.dry_run.step(index_, window.first + step, step < window.stand_ins);
    busy[step] = load.busy_time(window.points);
    if (step >= warm_up && step < warm_up + steps) waited += load.waiting_time(busy[step]);
    bench_.spent += load.events;
  }
  if (phase_.is_uniform) window.grain = busy.front() * grain_share;
  const std::vector<StepEnd> ends = bench_.simulate(window);
  ++bench_.windows;

  StepEnd warm = warm_up > 0 ? ends[warm_up - 1] : StepEnd();
  // Ranks that get ahead take bandwidth from the last ones, and give it back when they end. Where nothing else holds
  // them back, a step is thus what a longer run takes beyond a shorter one.
  if (phase_.is_uniform && phase_.pipelined() && warm_up > 0)
    warm = bench_.simulate({window.phase, window.first, warm_up, 0, window.points, window.grain}).back();
  const StepEnd& last = ends[warm_up + steps - 1];
  const auto count = static_cast<double>(steps);
  const Seconds step_time = (last.time - warm.time) / count;
  const Seconds delay = step_time - std::reduce(busy.begin() + warm_up, busy.begin() + warm_up + steps) / count;
  Seconds lead_in;
  if (phase_.pipelined()) {
    lead_in = warm.time - std::reduce(busy.begin(), busy.begin() + warm_up) - delay * static_cast<double>(warm_up);
  }
  waited += delay * count * bench_.outline.ranks();
  return {{window.first + warm_up, steps, delay, lead_in, waited, last.rested - warm.rested},
          step_time > Seconds() ? lead_in / step_time : 0,
          plan};
}

}  // namespace joulecast
