// A few steps, simulated by themselves.
#pragma once

#include <functional>
#include <vector>

#include "sim/model/socket_model.hpp"

namespace joulecast {

/// Consecutive steps that all ranks start together, at fixed clocks.
struct Window {
  int phase;
  long first;
  long steps;
  long stand_ins;                      // so many of the first steps are Steps::warm_up()
  std::vector<OperatingPoint> points;  // by socket
  Seconds grain{};                     // events that are closer than this may pass as one
};

/// Each clock at a share of what it is.
inline std::vector<OperatingPoint> slowed(const Platform& platform, std::vector<OperatingPoint> points, double share) {
  for (OperatingPoint& point : points) point = operating_point(platform, point.clock * share);
  return points;
}

/// Both count from the start of the window.
struct StepEnd {
  Seconds time;      // until the last rank has finished the step
  Seconds rested{};  // at the low clock of DVFS, summed over the ranks
};

using WindowSimulator = std::function<std::vector<StepEnd>(const Window&)>;

}  // namespace joulecast
