// What a calibration needs of Slurm beyond srun: its energy accounting, and a batch script.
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

/// A script that runs `command` in a job of its own, on exclusive nodes of the launcher's partition and account.
std::string batch_script(const Launcher& launcher, int nodes, Seconds budget, const std::vector<std::string>& command);

}  // namespace joulecast
