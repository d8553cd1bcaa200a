// Sweep scenarios; docs/scenarios.md describes them.
#pragma once

#include <filesystem>
#include <memory>
#include <utility>
#include <vector>

#include "sim/model/platform.hpp"
#include "sim/model/run.hpp"
#include "sim/sweep/goal.hpp"

namespace joulecast {

inline constexpr int max_configurations = 20'000;

class YamlValue;

struct Case {
  std::shared_ptr<const Platform> platform;
  Configuration configuration;

  /// With no cap on sockets or GPUs, and no set clock.
  [[nodiscard]] Case unthrottled() const {
    Case twin{platform, configuration.unthrottled()};
    twin.configuration.problem.sparse.gpu_power_cap.reset();
    return twin;
  }
  friend auto operator<=>(const Case&, const Case&) = default;

  /// False only where the platform was fitted to runs with fewer and more ranks, and a smaller and larger problem.
  [[nodiscard]] bool extrapolated() const;
};

/// Which range of a calibration a problem is to be held against, and its size in that range's terms.
std::pair<CountRange Calibration::*, int> calibrated_size(const Problem& problem);

struct Scenario {
  std::vector<Case> cases;  // the product of its lists, without repeats
  Goal goal;
};

/// Paths count from `folder`. Throws InputError.
Scenario read_scenario(const YamlValue& root, const std::filesystem::path& folder);

}  // namespace joulecast
