// A whole run as a few hundred cells of like steps, each with the work of one of them. Given what a step takes, it
// plays the run through the same ledger and governors as a full simulation does.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "kernels/kernel.hpp"
#include "sim/engine/delay_curve.hpp"
#include "sim/engine/step_load.hpp"
#include "sim/model/run.hpp"

namespace joulecast {

class Outline {
 public:
  struct Cell {
    int phase;
    long first;
    long steps;
    StepLoad load;
    bool is_prelude;
    // Of the plain run, which has no cap and no set clock:
    std::vector<OperatingPoint> points{};  // by socket, where the cell's work took longest
    Seconds busy{};                        // of a step at those clocks
    double rest_share = 0;                 // of its waiting, at the low clock of DVFS

    /// The mean time of its steps. `delays` are by phase.
    [[nodiscard]] Seconds step_time(std::span<const DelayCurve> delays, Seconds busy_time) const;
  };

  /// The time of a step in the cell with this index, whose slowest socket works for `busy`.
  using Pace = std::function<Seconds(std::size_t cell, Seconds busy)>;

  /// Keeps references to `platform` and `layout`.
  Outline(const Kernel::Facts& facts, const Platform& platform, const Layout& layout, DryRun& dry_run);

  [[nodiscard]] const std::vector<Cell>& cells() const { return cells_; }
  [[nodiscard]] int ranks() const { return layout_.ranks(); }
  [[nodiscard]] Tally tally() const;
  /// What simulating all steps of a phase would cost, counted in messages.
  [[nodiscard]] double events(int phase) const;

  /// Plays the plain run, and notes its clocks in the cells.
  Bill play_plain(std::span<const DelayCurve> delays);

  [[nodiscard]] Bill play(const Throttle& throttle, const Pace& pace) const;

  /// The clock of each socket at a step of the plain run.
  [[nodiscard]] const std::vector<OperatingPoint>& points_at(int phase, long step) const;

 private:
  using Watcher = std::function<void(std::size_t cell, Seconds busy, const std::vector<OperatingPoint>&)>;

  [[nodiscard]] Bill play(const Throttle& throttle, const Pace& pace, const Watcher& watch) const;

  const Platform& platform_;
  const Layout& layout_;
  WorkClass main_class_;
  bool has_setup_;  // which is the first cell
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
