// The Slurm commands that run a configuration as it was simulated.
#pragma once

#include <string>

#include "sim/sweep/results.hpp"

namespace joulecast {

/// The prediction leaves out the launch, loading the matrix and checking the answer.
inline Seconds time_limit_for(Seconds predicted) { return 5 * minute + 1.5 * predicted; }

/// An sbatch line, and the srun line for its script. The result must have figures.
std::string slurm_lines(const Result& result);

}  // namespace joulecast
