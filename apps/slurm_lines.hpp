// The Slurm commands that run a configuration as it was simulated.
#pragma once

#include <string>

#include "sim/sweep/results.hpp"

namespace joulecast {

/// An sbatch line, and the srun line for its script. The result must have figures.
std::string slurm_lines(const Result& result);

}  // namespace joulecast
