#include "sim/model/messages.hpp"

#include <algorithm>
#include <vector>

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

Hop slowest_hop(const Platform& platform, const Layout& layout, Ring ring) {
  Platform::Link link = platform.within_socket;
  std::vector<int> leaving(layout.nodes());
  for (int rank = 0; rank < layout.ranks(); ++rank) {
    const int from = layout.socket_of(rank);
    const int to = layout.socket_of(ring.next(rank));
    if (from != to) link = platform.between_sockets;
    if (from / layout.sockets_per_node() != to / layout.sockets_per_node()) ++leaving[from / layout.sockets_per_node()];
  }
  const Platform::Network& network = platform.network;
  if (const int most = std::ranges::max(leaving); most > 0) link = {network.latency, network.bandwidth / most};
  return {link.latency * (network.bulk_latency / network.latency) + platform.message_overhead, link.bandwidth};
}

}  // namespace joulecast
