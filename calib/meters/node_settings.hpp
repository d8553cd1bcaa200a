// What must be written to sysfs for a cap and a clock, and how to take it back. All throw std::runtime_error.
#pragma once

#include <filesystem>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "sim/model/run.hpp"

namespace joulecast {

struct SettingChange {
  std::filesystem::path file;  // within sysfs
  long before;
  long after;
  long rounding = 0;  // by how much the hardware may round it down
};

struct SettingPlan {
  Throttle throttle;  // with the clock that the node has nearest below the one asked for
  std::vector<SettingChange> changes;
};

/// Reads the present settings, and changes nothing. No limit is ever raised. With `for_dvfs`, undoing the plan
/// also restores the limits of the clocks, which a program is going to move.
SettingPlan plan_settings(const Throttle& throttle, bool for_dvfs = false);

/// Writes them in order, and reads them back.
void apply_settings(std::span<const SettingChange> changes);

/// Likewise backward, for all that were applied. It goes on after a failure, and then throws.
void undo_settings(std::span<const SettingChange> changes);

/// The paths of these three are within sysfs.
long value_in(const std::filesystem::path& file);
void write_value(const std::filesystem::path& file, long value);
/// cpufreq's, of the CPUs that are online; there is at least one.
std::set<std::filesystem::path> clock_policies();

/// The files of a RAPL package zone's long-term limit start with this; empty if it has none.
std::string long_term_constraint(const std::filesystem::path& zone);

}  // namespace joulecast
