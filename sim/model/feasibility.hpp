#pragma once

#include <optional>
#include <string>

#include "sim/model/platform.hpp"
#include "sim/model/run.hpp"

namespace joulecast {

/// Why the platform cannot run these ranks in this way, whatever the kernel; none if it can.
std::optional<std::string> infeasibility(const Platform& platform, int ranks, const Placement& placement,
                                         const Throttle& throttle);

/// A rank on every core.
Placement full_placement(const Platform& platform);

int ranks_per_node(const Placement& placement);
int nodes_needed(int ranks, const Placement& placement);

}  // namespace joulecast
