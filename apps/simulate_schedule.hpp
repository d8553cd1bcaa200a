#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "apps/commands.hpp"
#include "sim/io/table.hpp"
#include "sim/schedule/scenario.hpp"

namespace joulecast {

struct ScheduleOutput {
  std::vector<Record> records;
  std::string summary;
};

/// Runs the scenario and writes its folder, which keeps its earlier results unless all goes well.
ScheduleOutput simulate_schedule(const std::string& name, const ScheduleScenario& scenario,
                                 const std::filesystem::path& folder, const SimulateOptions& options);

}  // namespace joulecast
