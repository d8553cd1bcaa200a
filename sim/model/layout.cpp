#include "sim/model/layout.hpp"

#include <algorithm>
#include <cassert>
#include <numeric>

namespace joulecast {

Layout::Layout(int ranks, const Placement& placement) : sockets_per_node_(static_cast<int>(placement.size())) {
  assert(std::reduce(placement.begin(), placement.end()) > 0);
  while (first_rank_.back() < ranks) {
    for (const int room : placement) {
      const int end = std::min(ranks, first_rank_.back() + room);
      socket_of_.resize(end, sockets());
      first_rank_.push_back(end);
    }
  }
}

int Layout::busy_sockets() const {
  int busy = 0;
  for (int socket = 0; socket < sockets(); ++socket) busy += ranks_on(socket) > 0 ? 1 : 0;
  return busy;
}

}  // namespace joulecast
