#include "calib/monitor/pinning.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "calib/meters/topology.hpp"
#include "calib/monitor/communicator.hpp"
#include "sim/io/input_error.hpp"
#include "sim/io/values.hpp"
#include "sim/model/feasibility.hpp"

namespace joulecast {
namespace {

using Cores = std::vector<std::vector<unsigned>>;

Placement filled(const Cores& cores, int ranks) {
  Placement placement;
  for (const auto& socket : cores) ranks -= placement.emplace_back(std::min(ranks, static_cast<int>(socket.size())));
  return placement;
}

/// Empty if this rank can have its place.
std::string obstacle(const Placement& placement, const Cores& cores, const Communicator& all,
                     const Communicator& node) {
  if (placement.size() != cores.size()) {
    return fmt::format("the placement needs one number for each of this node's {} sockets", cores.size());
  }
  if (ranks_per_node(filled(cores, node.size())) < node.size()) {
    return fmt::format("{} ranks share fewer cores; start no more ranks on a node than it has cores", node.size());
  }
  const int per_node = ranks_per_node(placement);
  if (all.rank() % per_node != node.rank() ||
      node.size() != std::min(per_node, all.size() - all.rank() + node.rank())) {
    return fmt::format(
        "each node must hold {0} consecutive ranks; use mpirun --map-by ppr:{0}:node, or srun --ntasks-per-node={0} "
        "--distribution=block",
        per_node);
  }
  const Layout layout(node.size(), placement);
  for (int socket = 0; socket < layout.sockets(); ++socket) {
    if (layout.ranks_on(socket) <= std::ssize(cores[socket])) continue;
    return fmt::format(
        "the placement {} does not fit the {} cores that the ranks have on socket {}; use mpirun --bind-to none, or "
        "srun "
        "--cpu-bind=none",
        to_text(placement), cores[socket].size(), socket);
  }
  return "";
}

}  // namespace

Placement pin_ranks(Placement placement) {
  const auto all = Communicator::copy_of(MPI_COMM_WORLD);
  const auto node = Communicator::node_of(MPI_COMM_WORLD);
  const NodeTopology topology;
  const Cores cores = topology.cores_among(node.join(topology.own_cpus()));
  if (placement.empty()) placement = all.join(all.rank() == 0 ? filled(cores, node.size()) : Placement());
  if (const std::string cause = all.first_text(obstacle(placement, cores, all, node)); !cause.empty())
    throw InputError(cause);

  // Spread over the socket, because the model lets any ranks use all of its caches and memory channels.
  const Layout layout(node.size(), placement);
  const int socket = layout.socket_of(node.rank());
  const std::size_t position = node.rank() - layout.first_rank_on(socket);
  topology.pin(cores[socket][position * cores[socket].size() / layout.ranks_on(socket)]);
  return placement;
}

}  // namespace joulecast
