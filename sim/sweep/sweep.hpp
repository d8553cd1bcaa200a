// Runs cases in worker processes: a SimGrid engine starts once per process, a crash then costs one worker's rows, and
// no result depends on what ran before it. Sampled cases that differ only in cap or clock share a worker.
#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "sim/model/work_profile.hpp"
#include "sim/sweep/process_pool.hpp"
#include "sim/sweep/results.hpp"
#include "sim/sweep/scenario.hpp"

namespace joulecast {

struct Progress {
  std::size_t finished;
  std::size_t total;
  double share;  // of the expected effort
};

/// How many workers to use, and where to tell of their progress.
struct Workers {
  int jobs;
  std::function<void(const std::string& stage, const Progress&)> show;
};

/// The status of a case that need not be simulated after all.
using Veto = std::function<std::optional<std::string>(const Case&)>;

/// Hands each result to `keep` as it finishes, and calls `show` a few times a second. Cases start in their order, and
/// `veto` is asked just before. Returns the signal that stopped the sweep, or 0.
int run_sweep(const std::vector<Case>& cases, Fidelity fidelity, int jobs,
              const std::function<void(const Result&)>& keep, const std::function<void(const Progress&)>& show,
              const Veto& veto = {});

/// The work of each configuration, or why its kernel refuses it. Throws Interrupted.
std::vector<std::variant<WorkProfile, std::string>> profiles_of(std::span<const Configuration> configurations);

/// The last line that one of our programs wrote with "joulecast: " in front, without that.
std::optional<std::string> last_complaint(std::string_view errors);

/// Why a worker left no answer, in our words: SimGrid's own go to the log.
std::string cause_of_failure(const ProcessPool::Exit& exit);

/// The cores that this process may use, which under a batch system are fewer than the node has.
int usable_cores();

}  // namespace joulecast
