#include "sim/model/messages.hpp"

namespace joulecast {

std::string_view link_name(const Placement& placement) {
  const Layout pair(2, placement);
  if (pair.nodes() == 2) return "network";
  return pair.busy_sockets() == 1 ? "within_socket" : "between_sockets";
}

Seconds ping_pong_time(const Platform& platform, const Placement& placement, Bytes size) {
  const std::string_view name = link_name(placement);
  const Platform::Link& in_node = name == "within_socket" ? platform.within_socket : platform.between_sockets;
  const Platform::Link& link = name == "network" ? platform.network : in_node;
  const Platform::Network& network = platform.network;
  const double growth = (network.bulk_latency / network.latency - 1) * (size / (size + network.bulk_size));
  return link.latency * (1 + growth) + (size + Bytes(16)) / link.bandwidth;
}

}  // namespace joulecast
