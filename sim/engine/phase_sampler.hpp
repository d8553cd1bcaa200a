// Places windows in one phase of a kernel, and turns their times into that phase's delay curve.
#pragma once

#include <vector>

#include "kernels/kernel.hpp"
#include "sim/engine/delay_curve.hpp"
#include "sim/engine/outline.hpp"
#include "sim/engine/step_load.hpp"
#include "sim/engine/window.hpp"

namespace joulecast {

class PhaseSampler {
 public:
  /// What all phases use.
  struct Bench {
    const WindowSimulator& simulate;
    DryRun& dry_run;
    const Outline& outline;
    double spent = 0;  // counted in messages
    long windows = 0;
  };

  /// Keeps references to `bench` and `delays`.
  PhaseSampler(int index, Phase phase, Bench& bench, DelayCurve& delays);

  /// Finds how long the phase takes to settle, and spreads its first windows evenly. A main phase gets more of them.
  void survey(bool is_main);

  /// The variance that the next window may remove, for its cost. Zero if there is no room for one.
  [[nodiscard]] double promise() const;

  /// Adds that window.
  void refine();

  /// Simulates the same windows again, with each socket's clock at a share of what it was. Changes no delay so far.
  [[nodiscard]] DelayCurve repeat(const Platform& platform, double share) const;

 private:
  struct Plan {
    Window window;
    long warm_up;
    long measured;
  };

  struct Measurement {
    DelayCurve::Sample sample;
    double depth;  // the time to fill the pipeline, in steps
    Plan plan;
  };

  [[nodiscard]] long length() const { return warm_up_ + measured_ + cool_down_; }
  /// False if windows are long enough for a pipeline of this depth.
  bool lengthen_for(double depth);
  /// Where to start in a range of steps: near its middle, at the turn of the period that has been seen least.
  long choose_start(long first, long steps);
  Measurement measure_in(long first, long steps);
  Measurement measure(long first, long warm_up, long steps);
  [[nodiscard]] Measurement carry_out(const Plan& plan) const;
  void survey_uniform();
  void keep(const Measurement& found);

  int index_;
  Phase phase_;
  Bench& bench_;
  DelayCurve& delays_;
  double step_cost_;
  long warm_up_;
  long measured_;
  long cool_down_;            // keeps the leading ranks at work while the last ones finish
  std::vector<long> visits_;  // measured steps, by turn of the period
  std::vector<Plan> kept_;
  std::vector<Plan> ends_;  // of the first and the last step, where those are timed by themselves
};

}  // namespace joulecast
