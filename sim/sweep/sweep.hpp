// Runs a scenario's cases, each in a worker process of its own: a SimGrid engine starts once per process, a crash
// then costs one row, and no result depends on what ran before it.
#pragma once

#include <cstddef>
#include <functional>
#include <vector>

#include "sim/sweep/process_pool.hpp"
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

/// Hands each result to `keep` as it finishes, and calls `show` a few times a second.
SweepOutcome run_sweep(const std::vector<Case>& cases, Fidelity fidelity, int jobs,
                       const std::function<void(const Result&)>& keep,
                       const std::function<void(const Progress&)>& show);

/// Why a worker left no answer, in our words: SimGrid's own go to the log.
std::string cause_of_failure(const ProcessPool::Exit& exit);

/// The cores that this process may use, which under a batch system are fewer than the node has.
int usable_cores();

}  // namespace joulecast
