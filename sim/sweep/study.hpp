// Simulates a scenario's rows and the runs that they are compared with, and chooses among the rows.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "sim/sweep/choice.hpp"
#include "sim/sweep/mix.hpp"
#include "sim/sweep/sweep.hpp"

namespace joulecast {

struct StudyOptions {
  std::string name;  // for showing progress
  Fidelity fidelity;
  bool best_only;  // skip the rows that cannot win
  Workers workers;
  std::function<void(const Result&)> keep;  // gets each row as it finishes
};

struct Study {
  Goal goal;
  std::vector<Result> results{};  // the rows that finished, in the scenario's order
  Simulated simulated{};
  int interruption = 0;  // the signal that left rows undone, so that nothing was chosen; or 0
  std::vector<Choice> choices{};
  std::vector<MixChoice> mixes{};

  /// What the best row saves against. Null where there was nothing to choose from, or that run is not possible.
  [[nodiscard]] const Result* plain(const Choice& choice) const;
};

Study run_study(const Scenario& scenario, const StudyOptions& options);

}  // namespace joulecast
