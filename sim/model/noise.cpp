#include "sim/model/noise.hpp"

#include <algorithm>
#include <cmath>

namespace joulecast {

double exposed_nodes(const Platform& platform, const Layout& layout, std::span<const double> utilisation) {
  const int per_node = layout.sockets_per_node();
  double exposed = 0;
  for (int first = 0; first < layout.sockets(); first += per_node) {
    const int ranks = layout.first_rank_on(first + per_node) - layout.first_rank_on(first);
    if (ranks == per_node * platform.socket.cores) exposed += std::ranges::max(utilisation.subspan(first, per_node));
  }
  return exposed;
}

double noise_stretch(const Platform& platform, double exposed) {
  return 1 + platform.noise.share * std::min(exposed, std::pow(exposed, platform.noise.growth));
}

}  // namespace joulecast
