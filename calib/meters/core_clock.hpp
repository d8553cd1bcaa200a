// The clock of one core, through cpufreq's limits, which bind under every driver and governor.
#pragma once

#include <filesystem>

#include "sim/model/work.hpp"

namespace joulecast {

/// Only for a process under a ThrottleLease for DVFS, which restores the limits if the process cannot.
class CoreClock {
 public:
  /// Of the CPU that Linux numbers so. Its present limits are the high level. Throws std::runtime_error.
  explicit CoreClock(int cpu);

  /// Throws std::runtime_error.
  void set(ClockLevel level) const;

 private:
  std::filesystem::path policy_;  // within sysfs
  long lowest_;                   // all in kHz
  long floor_;
  long ceiling_;
};

}  // namespace joulecast
