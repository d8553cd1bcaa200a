// One cap and clock for a whole site, whose node time is shared between kernels.
//
// A job is a row's kernel, problem, ranks and placement. The jobs of a kernel have equal parts of its share when they
// run plainly, which says how many of each the site runs. A setting's cost is that of the same jobs.
//
// Example: two kernels have half of the node time each, and draw 300 and 100 W. A cap makes the first 10 % slower at
// 240 W, and leaves the second alone. The mix takes 5 % more node time, and (264 + 100) / 400 of the energy.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "sim/io/table.hpp"
#include "sim/sweep/choice.hpp"

namespace joulecast {

struct MixSetting {
  Throttle throttle;
  std::string status;  // "ok", or why one of the jobs has no figures
  Cost cost{};         // for one second of one node at no cap and no set clock
  double worst_slowdown = 0;
  Merit merit{};
};

struct MixChoice {
  const Platform* platform;
  Cost plain{};
  std::vector<MixSetting> settings{};  // in the scenario's order; none if a kernel has no job that can run
  std::optional<std::size_t> best{};
  double margin = 0;
};

/// One for each platform. `simulated` must hold each row's twin without cap and set clock.
std::vector<MixChoice> choose_for_mix(std::span<const Result> results, const Simulated& simulated, const Goal& goal);

/// The rows of mix.csv.
std::vector<Record> mix_records(std::span<const MixChoice> choices);

}  // namespace joulecast
