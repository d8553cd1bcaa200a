// This node's sockets, cores and caches, from hwloc.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "sim/model/units.hpp"

struct hwloc_topology;

namespace joulecast {

class NodeTopology {
 public:
  /// Throws std::runtime_error.
  NodeTopology();

  [[nodiscard]] std::string processor() const;
  [[nodiscard]] int cores_per_socket() const;
  [[nodiscard]] Bytes memory() const;
  /// All last-level caches of one socket.
  [[nodiscard]] Bytes shared_cache() const;
  /// What a core has that those do not duplicate.
  [[nodiscard]] Bytes core_cache() const;

  /// The CPUs on which this process may run, as Linux numbers them.
  [[nodiscard]] std::vector<unsigned> own_cpus() const;

  /// For each socket, one of `cpus` on each core that has any.
  [[nodiscard]] std::vector<std::vector<unsigned>> cores_among(const std::vector<unsigned>& cpus) const;

  /// Confines this process to one CPU. Throws std::system_error.
  void pin(unsigned cpu) const;

 private:
  std::unique_ptr<hwloc_topology, void (*)(hwloc_topology*)> topology_;
};

}  // namespace joulecast
