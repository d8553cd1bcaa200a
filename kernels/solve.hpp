// One whole solve on one rank: load, time, check. The same on real nodes and in simulation.
#pragma once

#include <optional>
#include <string_view>

#include "kernels/kernel.hpp"
#include "kernels/seam.hpp"

namespace joulecast {

struct SolveReport {
  Seconds time;
  Tally tally;                     // of this rank, during the solve
  std::optional<Verdict> verdict;  // where the machine computes
  std::optional<Iterations> iterations{};
  Seconds setup_time{};  // of `time`
};

/// The memory of the computer that this process runs on.
Bytes host_memory();

/// Throws Refusal if `needed` is more than `holder` has.
void require_memory(Bytes needed, Bytes available, std::string_view holder);

/// Collective over MPI_COMM_WORLD. Throws Refusal for a problem past the kernel's limits.
SolveReport solve(const Kernel& kernel, Machine& machine, System& system);

}  // namespace joulecast
