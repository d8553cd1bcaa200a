// What a step takes at any clocks below those of the plain run.
//
// The plain run's windows are simulated again at a few lower clocks, the rungs. Between two rungs a step's time is
// taken to be straight in the time for which its slowest socket works. A rung is simulated when a run first needs it,
// and always after all above it, so a run's result does not depend on which others share the ladder.
#pragma once

#include <functional>
#include <vector>

#include "sim/engine/delay_curve.hpp"
#include "sim/engine/outline.hpp"

namespace joulecast {

class ClockLadder {
 public:
  /// The delays of each phase, with all clocks at a share of the plain run's.
  using Repeat = std::function<std::vector<DelayCurve>(double share)>;

  /// Keeps references to `platform` and `outline`, whose plain run must have been played with `delays`.
  ClockLadder(const Platform& platform, const Outline& outline, std::vector<DelayCurve> delays, Repeat repeat);

  /// Corrects all steps by what makes the plain run take `time`, which is known better. Returns that run's bill.
  Bill match(Seconds time);

  Bill play(const Throttle& throttle);

 private:
  struct Step {
    Seconds busy;
    Seconds time;
  };

  /// Without the correction. It never falls as `busy` rises.
  Seconds step_time(std::size_t cell, Seconds busy);
  void add_rung();

  const Platform& platform_;
  const Outline& outline_;
  std::vector<DelayCurve> delays_;
  Repeat repeat_;
  double correction_ = 0;                 // a share of each step of the plain run
  std::vector<std::vector<Step>> rungs_;  // each by cell; the first is the plain run
};

}  // namespace joulecast
