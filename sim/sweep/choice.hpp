// The best way to run each problem of a sweep.
#pragma once

#include <compare>
#include <cstddef>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "kernels/kernel_list.hpp"
#include "sim/sweep/goal.hpp"
#include "sim/sweep/results.hpp"

namespace joulecast {

/// Rows are compared only if they solve the same problem.
struct ProblemKey {
  Task task;
  Precision precision;
  int n;
  std::string sparse;  // the rest of a sparse problem, in words
  int n_per_rank;

  static ProblemKey of(const Case& asked);
  friend auto operator<=>(const ProblemKey&, const ProblemKey&) = default;
};

/// All that has been simulated for a scenario: its rows, and the runs that they are compared with.
using Simulated = std::map<Case, Result>;

/// Null unless the case has been simulated, and can run.
const Result* find_figures(const Simulated& simulated, const Case& asked);

/// The same kernel and ranks on every core or GPU of their nodes, with no cap and no set clock.
Case plain_case(const Case& asked);

/// Positions are those in the results.
struct Choice {
  ProblemKey problem;
  std::vector<std::size_t> rows;      // that have figures, from the best score to the worst
  Seconds fastest_time;               // of all that was simulated for the problem, rows or not
  std::optional<std::size_t> best{};  // none if no row is within the limits
  std::vector<std::size_t> ties{};
  double margin = 0;         // by which a score may pass the best one and tie
  bool has_skipped = false;  // whether a search left rows of the problem out

  [[nodiscard]] bool had_a_choice() const { return rows.size() > 1 || has_skipped; }
};

/// The share by which a score must differ from that of `best` to be told apart from it.
double tie_margin(Objective objective, const Result& best);

/// A key for sorting. Equal scores are told apart by the energy at the plug, then in favour of setting nothing.
std::tuple<double, double, bool> preference(Objective objective, const Cost& cost, const Throttle& throttle);

bool within_limits(const Limits& limits, const Result& result, Seconds fastest_time);

/// One choice for each problem that has figures. Gives those results their merit. `simulated` must hold the rows, and
/// under a limit on slowdown their twins without cap and set clock.
std::vector<Choice> choose(std::span<Result> results, const Simulated& simulated, const Goal& goal);

}  // namespace joulecast
