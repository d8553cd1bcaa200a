// What a calibration needs of Slurm beyond srun: its energy accounting, and a job of its own.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "calib/fit/launcher.hpp"
#include "sim/model/measured_run.hpp"

namespace joulecast {

/// The plugin, such as "rapl" or "ipmi", with which Slurm measures nodes; none if it does not.
std::optional<std::string> slurm_energy_plugin();

/// Gives the run the energy and the length of the step that its name stands for. False if sacct has no energy for it.
bool add_accounted_energy(MeasuredRun& run, const std::string& plugin);

/// The options of sbatch or salloc that ask for exclusive nodes in the launcher's partition, account and so on.
std::vector<std::string> job_options(const Launcher& launcher, int nodes, Seconds budget);

/// A script that runs `command` in the current folder.
std::string batch_script(const std::vector<std::string>& job_options, const std::vector<std::string>& command);

/// Replaces this process with salloc, which runs `command` here once it has the nodes. Throws std::system_error.
[[noreturn]] void exec_in_allocation(std::vector<std::string> job_options, const std::vector<std::string>& command);

}  // namespace joulecast
