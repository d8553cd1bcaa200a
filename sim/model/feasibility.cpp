#include "sim/model/feasibility.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "sim/model/governor.hpp"

namespace joulecast {

namespace {

std::optional<std::string> gpu_infeasibility(const Platform::Gpu& gpu, const Configuration& run) {
  if (gpu.per_node == 0) return "device: the platform has no GPUs";
  if (std::min(run.ranks, ranks_per_node(run.placement)) > gpu.per_node)
    return fmt::format("placement: each rank drives a GPU and a node has {}", gpu.per_node);
  if (std::min(run.problem.sparse.gpu_power_cap.value_or(gpu.tdp), gpu.tdp) <= gpu.awake)
    return fmt::format("cap: must be above the {:g} W that an awake GPU draws", gpu.awake.value);
  return std::nullopt;
}

}  // namespace

Placement full_placement(const Platform& platform, Device device) {
  const int sockets = platform.node.sockets;
  Placement placement(sockets, platform.socket.cores);
  if (device == Device::cpu || platform.gpu.per_node == 0) return placement;
  for (int socket = 0; socket < sockets; ++socket)
    placement[socket] = std::min(placement[socket], (platform.gpu.per_node + sockets - 1 - socket) / sockets);
  return placement;
}

int ranks_per_node(const Placement& placement) { return std::reduce(placement.begin(), placement.end()); }

int nodes_needed(int ranks, const Placement& placement) { return (ranks - 1) / ranks_per_node(placement) + 1; }

std::optional<std::string> infeasibility(const Platform& platform, const Configuration& run) {
  const auto& [problem, ranks, placement, throttle] = run;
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
  return problem.sparse.device == Device::gpu ? gpu_infeasibility(platform.gpu, run) : std::nullopt;
}

}  // namespace joulecast
