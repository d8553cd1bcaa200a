#pragma once

#include <optional>
#include <string>

#include "sim/model/platform.hpp"
#include "sim/model/run.hpp"

namespace joulecast {

/// Why the platform cannot run these ranks in this way, whatever the kernel; none if it can.
std::optional<std::string> infeasibility(const Platform& platform, const Configuration& run);

/// A rank on every core, or for every GPU.
Placement full_placement(const Platform& platform, Device device = Device::cpu);

int ranks_per_node(const Placement& placement);
int nodes_needed(int ranks, const Placement& placement);

}  // namespace joulecast
