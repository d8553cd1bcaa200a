// Tells which rows of a sweep cannot be the best, nor tie with it, so that they need not be simulated.
//
// A run takes at least as long as its sockets work in the mean at their top clock, and as its twin without cap and set
// clock. It draws at least what polling and its work take at the lowest clock to which its cap could bring a socket.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <vector>

#include "sim/model/work_profile.hpp"
#include "sim/sweep/choice.hpp"

namespace joulecast {

class Search {
 public:
  /// Keeps references to `scenario` and `simulated`. Throws Interrupted.
  Search(const Scenario& scenario, const Simulated& simulated);

  /// Takes in a result that has just been added to `simulated`.
  void learn(const Result& result, bool is_row);

  /// Call this once the twins of all rows that can still win are known.
  void settle_fastest();

  /// Whether a row may still be the best or tie; for a twin, whether any of its rows may.
  [[nodiscard]] bool can_win(const Case& asked) const;

  /// The most promising first.
  [[nodiscard]] std::vector<Case> in_order(std::vector<Case> cases) const;

 private:
  struct Leaders {
    Seconds fastest;
    std::optional<double> to_beat;  // the least score within the limits, plus its margin
  };

  [[nodiscard]] Cost least_cost(const Case& asked) const;
  [[nodiscard]] bool row_can_win(const Case& asked) const;

  const Goal& goal_;
  const Simulated& simulated_;
  std::map<Case, std::pair<Cost, Cost>> bounds_;  // that of each row's work, and what each further second adds
  std::map<Case, std::vector<Case>> rows_of_twin_;
  std::map<ProblemKey, Leaders> leaders_;
  bool knows_fastest_;
  std::vector<Case> unjudged_;  // rows that wait for that
};

}  // namespace joulecast
