// One kernel run on SMPI, at any fidelity. All ranks live in one process and share this object.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "kernels/kernel.hpp"
#include "kernels/system.hpp"
#include "sim/engine/cluster.hpp"
#include "sim/engine/sampler.hpp"
#include "sim/engine/simulated_rank.hpp"
#include "sim/io/smpi_files.hpp"
#include "sim/model/run.hpp"

namespace joulecast {

/// The platform and placement that the loaded SimGrid platform describes. Throws InputError.
PlacedPlatform loaded_platform();

class SimulatedJob {
 public:
  /// Throws Refusal for a configuration that cannot run. A run that is sampled is also predicted under the `further`
  /// throttles, which must be feasible. `given` has what the input says, and gets what the platform does.
  SimulatedJob(const Platform& platform, const Configuration& configuration, Fidelity fidelity,
               std::vector<Throttle> further, const Site& given);

  [[nodiscard]] const Kernel& kernel() const { return *kernel_; }

  /// Every rank calls this, after MPI_Init. It returns on rank 0 alone, with the results below; the others are left
  /// waiting, for the caller to end the process.
  void run_rank(int rank, System& system);

  /// The first is that of the configuration itself.
  [[nodiscard]] const std::vector<Prediction>& predictions() const { return predictions_; }
  [[nodiscard]] const std::optional<Verdict>& verdict() const { return verdict_; }
  /// By rank; all zero for a run that was sampled.
  [[nodiscard]] const std::vector<Tally>& tallies() const { return tallies_; }

 private:
  /// The prediction is rank 0's.
  Prediction run_whole(int rank, SimulatedRank& machine, System& system);
  void run_sampled(int rank, SimulatedRank& machine, System& system);
  void run_window(int rank, SimulatedRank& machine, Steps& steps);

  Fidelity fidelity_;
  Cluster cluster_;
  std::unique_ptr<Kernel> kernel_;
  Billing billing_;
  const Window* window_ = nullptr;  // the one to simulate next; null for the whole run
  std::vector<StepEnd> step_ends_;
  std::vector<Throttle> throttles_;
  std::vector<Prediction> predictions_;
  std::optional<Verdict> verdict_;
  std::vector<Tally> tallies_;
};

}  // namespace joulecast
