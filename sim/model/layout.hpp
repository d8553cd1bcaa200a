// Where each rank runs.
#pragma once

#include <vector>

namespace joulecast {

/// Ranks on each socket of a node: {24, 0} is written 24+0.
using Placement = std::vector<int>;

/// Consecutive ranks fill a node's first socket, then its second, then the next node; the last node may be part-filled.
/// Sockets are numbered across the allocated nodes, empty ones included.
class Layout {
 public:
  /// The placement must hold at least one rank.
  Layout(int ranks, const Placement& placement);

  [[nodiscard]] int ranks() const { return static_cast<int>(socket_of_.size()); }
  [[nodiscard]] int sockets() const { return static_cast<int>(first_rank_.size()) - 1; }
  /// Those that hold a rank.
  [[nodiscard]] int busy_sockets() const;
  [[nodiscard]] int sockets_per_node() const { return sockets_per_node_; }
  [[nodiscard]] int nodes() const { return sockets() / sockets_per_node_; }
  [[nodiscard]] int socket_of(int rank) const { return socket_of_[rank]; }
  [[nodiscard]] int first_rank_on(int socket) const { return first_rank_[socket]; }
  [[nodiscard]] int ranks_on(int socket) const { return first_rank_[socket + 1] - first_rank_[socket]; }

 private:
  int sockets_per_node_;
  std::vector<int> socket_of_;
  std::vector<int> first_rank_{0};
};

}  // namespace joulecast
