// Chooses a socket's clock so that its mean package power stays within a cap.
//
// The governor remembers the last RAPL window, weighted exponentially: the work that was done, and the energy by which
// the socket stayed under the cap (negative where it went over). It picks the highest clock at which that work, sped up
// as flops and bytes are by the clock, would draw no more than the cap plus what the slack pays for. The clock is
// therefore steady across the short bursts and waits of a solver, and only their mean counts.
#pragma once

#include <functional>

#include "sim/model/platform.hpp"
#include "sim/model/run.hpp"
#include "sim/model/socket_model.hpp"

namespace joulecast {

/// The clock of a socket whose cap does not bind, under a kernel that mostly does work of `main_class`.
Hertz top_clock(const Platform& platform, const Throttle& throttle, WorkClass main_class);

/// The bound on mean package power that is in force.
Watts power_limit(const Platform& platform, const Throttle& throttle);

/// The highest clock up to `top` at which `draw`, which must rise with the clock, is no more than `allowed`.
Hertz highest_clock(const Platform& platform, Hertz top, Watts allowed, const std::function<Watts(Hertz)>& draw);

/// A bound on package power: every core at its full rate, and the memory saturated.
Watts most_power(const Platform& platform, int ranks, const OperatingPoint& point);

class Governor {
 public:
  /// For a socket with `ranks` ranks of a kernel that mostly does work of `main_class`. Keeps a reference to
  /// `platform`.
  Governor(const Platform& platform, const Throttle& throttle, WorkClass main_class, int ranks);

  [[nodiscard]] const OperatingPoint& point() const { return point_; }

  /// False where no work could reach the cap, so that the clock never changes.
  [[nodiscard]] bool can_bind() const { return can_bind_; }

  /// How long the present clock may stand before the next review.
  [[nodiscard]] Seconds period() const;

  /// Takes in what happened during `elapsed` since the last review, and sets the clock for what follows.
  void review(Seconds elapsed, const Load& done, Joules drawn);

 private:
  [[nodiscard]] Watts expected_power(const OperatingPoint& point) const;

  const Platform& platform_;
  int ranks_;
  Watts cap_;
  OperatingPoint top_;
  OperatingPoint point_;
  bool can_bind_;
  Seconds remembered_;
  Seconds remembered_at_base_;  // the same cycles, at the base clock
  Seconds remembered_at_full_bandwidth_;
  Load done_;
  Joules slack_;
};

}  // namespace joulecast
