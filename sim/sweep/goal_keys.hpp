// The keys of a scenario that state its goal. Everything here throws InputError.
#pragma once

#include <map>
#include <string>

#include "sim/io/yaml_file.hpp"
#include "sim/sweep/goal.hpp"

namespace joulecast {

Objective read_objective(const YamlValue& entry);
Limits read_limits(const YamlValue& entry);
std::map<std::string, double> read_mix(const YamlValue& entry);

}  // namespace joulecast
