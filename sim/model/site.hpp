// What a kernel may know of the run before it starts: the nodes under it, and the rows of a file.
#pragma once

#include <functional>
#include <limits>
#include <memory>

#include "sim/model/csr.hpp"
#include "sim/model/tuning.hpp"

namespace joulecast {

/// But for `rows`, it is the same on every rank.
struct Site {
  Bytes node_memory{std::numeric_limits<double>::infinity()};
  int ranks_per_node = 1;
  std::function<Hop(Ring)> slowest_hop{};  // collective; empty where messages do not matter
  Bytes gpu_memory{std::numeric_limits<double>::infinity()};
  bool computes = false;  // so that only Kernel::solver() will be used, with its arithmetic
  bool wants_solution = false;
  std::shared_ptr<const FileRows> rows{};  // a real rank's own, or all in a simulation
};

}  // namespace joulecast
