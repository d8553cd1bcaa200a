// A whole run as a few hundred cells of like steps, each with the work of one of them. Given the delays, it plays the
// run through the same ledger and governors as a full simulation does.
#pragma once

#include <span>
#include <vector>

#include "kernels/kernel.hpp"
#include "sim/engine/delay_curve.hpp"
#include "sim/engine/step_load.hpp"
#include "sim/model/run.hpp"

namespace joulecast {

class Outline {
 public:
  /// Keeps references to `platform` and `layout`.
  Outline(const Kernel::Facts& facts, const Platform& platform, const Layout& layout, const Throttle& throttle,
          DryRun& dry_run);

  [[nodiscard]] Tally tally() const;
  /// What simulating all steps of a phase would cost, counted in messages.
  [[nodiscard]] double events(int phase) const;

  /// `delays` are by phase.
  Bill play(std::span<const DelayCurve> delays);

  /// The clock of each socket at a step, in the last play().
  [[nodiscard]] const std::vector<OperatingPoint>& points_at(int phase, long step) const;

 private:
  struct Cell {
    int phase;
    long first;
    long steps;
    StepLoad load;
    std::vector<OperatingPoint> points{};
  };

  const Platform& platform_;
  const Layout& layout_;
  Throttle throttle_;
  WorkClass main_class_;
  std::vector<Cell> cells_;
};

/// The `index`th of a sequence that fills 0 to 1 evenly and starts at a half. Positions taken from it cannot fall in
/// step with the turns of a block-cyclic layout.
double scattered(long index);

struct Stretch {
  long first;
  long steps;
  long typical;  // the step that stands for all
};

/// Cuts a phase into `count` stretches of like length.
std::vector<Stretch> stretches(long steps, long count);

}  // namespace joulecast
