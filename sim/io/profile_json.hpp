// How a fit asks a worker for work profiles, and gets them. Each text is one line.
#pragma once

#include <iosfwd>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "sim/model/run.hpp"
#include "sim/model/work_profile.hpp"

namespace joulecast {

/// Leaves out their throttles.
std::string to_json(std::span<const Configuration> configurations);
std::vector<Configuration> configurations_from_json(std::istream& text);

std::string to_json(const WorkProfile& profile);
WorkProfile profile_from_json(std::string_view text);

}  // namespace joulecast
