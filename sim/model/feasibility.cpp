#include "sim/model/feasibility.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "sim/model/governor.hpp"

namespace joulecast {

Placement full_placement(const Platform& platform) {
  Placement placement(platform.node.sockets, platform.socket.cores);
  return placement;
}

int ranks_per_node(const Placement& placement) { return std::reduce(placement.begin(), placement.end()); }

int nodes_needed(int ranks, const Placement& placement) { return (ranks - 1) / ranks_per_node(placement) + 1; }

std::optional<std::string> infeasibility(const Platform& platform, int ranks, const Placement& placement,
                                         const Throttle& throttle) {
  if (std::ssize(placement) != platform.node.sockets) {
    return fmt::format("placement: needs one number for each of a node's {} sockets", platform.node.sockets);
  }
  if (std::ranges::max(placement) > platform.socket.cores) {
    return fmt::format("placement: a socket has only {} cores", platform.socket.cores);
  }
  if (const int nodes = nodes_needed(ranks, placement); nodes > platform.nodes) {
    return fmt::format("rank count: needs {} nodes and the platform has {}", nodes, platform.nodes);
  }
  if (power_limit(platform, throttle) <= platform.power.awake) {
    return fmt::format("cap: must be above the {:g} W that an awake socket draws", platform.power.awake.value);
  }
  // A relative margin, because a platform's 2.1 GHz may be off in the last bit.
  const auto& frequency = throttle.frequency;
  if (frequency && (*frequency * (1 + 1e-9) < platform.clock.min || *frequency > platform.clock.max * (1 + 1e-9))) {
    return fmt::format("frequency: the platform runs from {:g} to {:g} GHz", platform.clock.min.value / 1e9,
                       platform.clock.max.value / 1e9);
  }
  return std::nullopt;
}

}  // namespace joulecast
