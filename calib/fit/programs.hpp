// The work of programs that are known only by their runs, as unknowns of a fit. Runs of one program with the same size
// and layout are a series: they do the same work, under different caps and clocks.
#pragma once

#include <span>
#include <vector>

#include "calib/fit/least_squares.hpp"
#include "calib/fit/run_model.hpp"
#include "calib/fit/run_selection.hpp"

namespace joulecast {

using Repeats = std::vector<MeasuredRun>;

/// Takes the runs of programs out of `groups`. Returns each series of at least `fewest` settings, from the tightest to
/// the loosest, and counts the others. Throws InputError for too many.
std::vector<std::vector<Repeats>> take_series(std::vector<Repeats>& groups, std::size_t fewest, Omissions& omissions);

class Programs {
 public:
  /// Keeps pointers to the models of programs.
  Programs(std::span<RunModel> models, const Platform& platform);

  [[nodiscard]] const std::vector<Unknown>& unknowns() const { return unknowns_; }

  /// Gives each model its series' work; `values` are those of the unknowns.
  void apply(std::span<const double> values) const;

 private:
  std::vector<std::vector<RunModel*>> series_;
  std::vector<Unknown> unknowns_;
};

/// Models of the runs between the two ends of a series, with the work that those ends show on this platform.
std::vector<RunModel> between_ends(const std::vector<Repeats>& series, const Platform& platform);

}  // namespace joulecast
