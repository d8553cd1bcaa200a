// A schedule study in words.
#pragma once

#include <string>
#include <vector>

#include "sim/schedule/study.hpp"

namespace joulecast {

/// In units that suit their size.
std::string carbon_text(double kilograms);
std::string money_text(double amount, const std::string& currency);
std::string energy_text(Joules joules);
std::string duration_text(Seconds time);

struct ScheduleSummary {
  ScheduleSummary(const ScheduleScenario& scenario, const ScheduleStudy& study);

  /// For a terminal or a file.
  [[nodiscard]] std::string text() const;

  std::vector<const ScheduleRow*> rows;  // one for each run
  std::vector<std::string> labels;       // their policies, with the settings that tell them apart
  std::vector<std::string> findings;     // the answer comes first
  std::string table;
  std::vector<std::string> caveats;
};

/// What the figures rest on, and what became of the jobs, a sentence each.
std::vector<std::string> schedule_caveats(const ScheduleScenario& scenario, const ScheduleStudy& study);

}  // namespace joulecast
