// Sweep scenarios; docs/scenarios.md describes them.
#pragma once

#include <filesystem>
#include <memory>
#include <vector>

#include "sim/model/platform.hpp"
#include "sim/model/run.hpp"

namespace joulecast {

inline constexpr int max_configurations = 20'000;

struct Case {
  std::shared_ptr<const Platform> platform;
  Configuration configuration;
};

/// The product of the scenario's lists, without repeats. Throws InputError.
std::vector<Case> read_scenario(const std::filesystem::path& file);

}  // namespace joulecast
