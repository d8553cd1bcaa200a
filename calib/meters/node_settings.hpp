// What must be written to sysfs for a cap and a clock, and how to take it back. All throw std::runtime_error.
#pragma once

#include <filesystem>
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

/// Reads the present settings, and changes nothing. No limit is ever raised.
SettingPlan plan_settings(const Throttle& throttle);

/// Writes them in order, and reads them back.
void apply_settings(std::span<const SettingChange> changes);

/// Likewise backward, for all that were applied. It goes on after a failure, and then throws.
void undo_settings(std::span<const SettingChange> changes);

/// The files of a RAPL package zone's long-term limit start with this; empty if it has none.
std::string long_term_constraint(const std::filesystem::path& zone);

}  // namespace joulecast
