// Sweep scenarios; docs/scenarios.md describes them.
#pragma once

#include <filesystem>
#include <memory>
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

  [[nodiscard]] Case unthrottled() const { return {platform, configuration.unthrottled()}; }
  friend auto operator<=>(const Case&, const Case&) = default;

  /// False only where the platform was fitted to runs with fewer and more ranks, and a lower and higher order.
  [[nodiscard]] bool extrapolated() const {
    const auto& range = platform->calibrated;
    return !range || !range->ranks.holds(configuration.ranks) || !range->n.holds(configuration.problem.n);
  }
};

struct Scenario {
  std::vector<Case> cases;  // the product of its lists, without repeats
  Goal goal;
};

/// Paths count from `folder`. Throws InputError.
Scenario read_scenario(const YamlValue& root, const std::filesystem::path& folder);

}  // namespace joulecast
