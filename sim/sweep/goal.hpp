// What the author of a scenario wants: the least of something, within limits.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "sim/model/units.hpp"

namespace joulecast {

enum class Objective : std::uint8_t { wall, energy, time, edp };

struct Cost {
  Seconds time;
  Joules energy;  // of packages, DRAM and GPUs
  Joules wall;
};

/// In SI units.
constexpr double score(Objective objective, const Cost& cost) {
  switch (objective) {
    case Objective::energy: return cost.energy.value;
    case Objective::time: return cost.time.value;
    case Objective::edp: return (cost.wall * cost.time).value;
    case Objective::wall: break;
  }
  return cost.wall.value;
}

struct Limits {
  std::optional<Seconds> time;
  std::optional<Watts> power;      // the peak at the plug, over all nodes
  std::optional<double> slowdown;  // a share of the fastest time

  [[nodiscard]] bool allow_time(Seconds taken, Seconds fastest) const {
    // The margin lets a cap that does not bind pass a slowdown of 0 %.
    return taken <= time.value_or(taken) && (!slowdown || taken <= fastest * (1 + *slowdown + 1e-9));
  }
};

struct Goal {
  Objective objective = Objective::wall;
  Limits limits;
  std::map<std::string, double> mix;  // each kernel's share of the node time; empty, or they sum to 1
};

}  // namespace joulecast
