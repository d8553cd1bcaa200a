// The energy of a node's GPUs since the start, and each one's power over time.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "calib/meters/energy_log.hpp"

namespace joulecast {

/// Nothing here throws: a node without GPUs, or whose meter has failed, has no readings.
class GpuLog {
 public:
  /// The mean power since the point before.
  struct Point {
    Seconds time;
    Watts power;
  };

  GpuLog();

  /// Over less, the steps of the counters would be a tenth of the energy or more.
  static constexpr Seconds shortest_window{1};

  /// Its sockets are the GPUs.
  std::optional<Reading> read();

  /// Empty unless NVML is installed and has failed.
  [[nodiscard]] const std::string& failure() const { return failure_; }

  /// Between two readings, with times from the first. Points are at least half a second apart, but for a single one.
  [[nodiscard]] std::vector<Point> timeline(int gpu, const Reading& from, const Reading& to) const;

 private:
  std::optional<EnergyLog> log_;
  std::string failure_;
};

}  // namespace joulecast
