// The platform from which a fit starts.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "sim/model/measured_run.hpp"
#include "sim/model/platform.hpp"

namespace joulecast {

bool is_assumed(const Platform& platform, const std::string& key);

/// Lets the runs correct what the base only assumes about the size, the clocks and the least power of the machine.
Platform starting_point(Platform base, std::span<const MeasuredRun> runs);

std::optional<Watts> tightest_cap(std::span<const MeasuredRun> runs);

}  // namespace joulecast
