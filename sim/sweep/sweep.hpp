// Runs a scenario's cases, each in a worker process of its own: a SimGrid engine starts once per process, a crash
// then costs one row, and no result depends on what ran before it.
#pragma once

#include <cstddef>
#include <functional>
#include <vector>

#include "sim/sweep/result_folder.hpp"
#include "sim/sweep/results.hpp"
#include "sim/sweep/scenario.hpp"

namespace joulecast {

struct Progress {
  std::size_t finished;
  std::size_t total;
  double share;  // of the expected effort
};

struct SweepOutcome {
  std::vector<Result> results;  // those that finished, in the scenario's order
  int interruption;             // the signal that stopped the sweep, or 0
};

/// Calls `show` a few times a second.
SweepOutcome run_sweep(const std::vector<Case>& cases, Fidelity fidelity, int jobs, ResultFolder& folder,
                       const std::function<void(const Progress&)>& show);

}  // namespace joulecast
