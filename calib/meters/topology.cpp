#include "calib/meters/topology.hpp"

#include <hwloc.h>

#include <algorithm>
#include <boost/algorithm/string/trim.hpp>
#include <cerrno>
#include <set>
#include <stdexcept>
#include <string_view>
#include <system_error>

namespace joulecast {
namespace {

using Bitmap = std::unique_ptr<hwloc_bitmap_s, void (*)(hwloc_bitmap_t)>;

Bitmap empty_bitmap() { return {hwloc_bitmap_alloc(), hwloc_bitmap_free}; }

hwloc_topology_t loaded() {
  hwloc_topology_t topology = nullptr;
  // A platform describes the whole node, also where a batch system has handed out only a part.
  if (hwloc_topology_init(&topology) != 0 ||
      hwloc_topology_set_flags(topology, HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED) != 0 ||
      hwloc_topology_load(topology) != 0 || hwloc_get_nbobjs_by_type(topology, HWLOC_OBJ_PACKAGE) < 1 ||
      hwloc_get_nbobjs_by_type(topology, HWLOC_OBJ_CORE) < 1) {
    throw std::runtime_error("hwloc cannot find this node's sockets and cores");
  }
  return topology;
}

std::vector<hwloc_obj_t> inside(hwloc_topology_t topology, hwloc_obj_t whole, hwloc_obj_type_t type) {
  std::vector<hwloc_obj_t> parts;
  for (hwloc_obj_t part = nullptr;
       (part = hwloc_get_next_obj_inside_cpuset_by_type(topology, whole->cpuset, type, part)) != nullptr;) {
    parts.push_back(part);
  }
  return parts;
}

std::vector<hwloc_obj_t> in_first_socket(hwloc_topology_t topology, hwloc_obj_type_t type) {
  return inside(topology, hwloc_get_obj_by_type(topology, HWLOC_OBJ_PACKAGE, 0), type);
}

Bytes size_of(const std::vector<hwloc_obj_t>& caches) {
  Bytes size;
  for (const hwloc_obj* cache : caches) size += Bytes(static_cast<double>(cache->attr->cache.size));
  return size;
}

std::string info(hwloc_obj_t object, const char* name) {
  const char* value = hwloc_obj_get_info_by_name(object, name);
  return value == nullptr ? "" : boost::trim_copy(std::string(value));
}

}  // namespace

NodeTopology::NodeTopology() : topology_(loaded(), hwloc_topology_destroy) {}

std::string NodeTopology::processor() const {
  return info(hwloc_get_obj_by_type(topology_.get(), HWLOC_OBJ_PACKAGE, 0), "CPUModel");
}

int NodeTopology::cores_per_socket() const {
  return static_cast<int>(in_first_socket(topology_.get(), HWLOC_OBJ_CORE).size());
}

Bytes NodeTopology::memory() const {
  return Bytes(static_cast<double>(hwloc_get_root_obj(topology_.get())->total_memory));
}

Bytes NodeTopology::shared_cache() const { return size_of(in_first_socket(topology_.get(), HWLOC_OBJ_L3CACHE)); }

Bytes NodeTopology::core_cache() const {
  const std::vector<hwloc_obj_t> last = in_first_socket(topology_.get(), HWLOC_OBJ_L3CACHE);
  if (!last.empty() && info(last.front(), "Inclusive") == "1") return {};
  return size_of(in_first_socket(topology_.get(), HWLOC_OBJ_L2CACHE)) / cores_per_socket();
}

std::vector<unsigned> NodeTopology::own_cpus() const {
  const Bitmap bound = empty_bitmap();
  if (hwloc_get_cpubind(topology_.get(), bound.get(), HWLOC_CPUBIND_THREAD) != 0) hwloc_bitmap_fill(bound.get());
  hwloc_bitmap_and(bound.get(), bound.get(), hwloc_topology_get_allowed_cpuset(topology_.get()));
  std::vector<unsigned> cpus;
  for (int cpu = hwloc_bitmap_first(bound.get()); cpu >= 0; cpu = hwloc_bitmap_next(bound.get(), cpu))
    cpus.push_back(cpu);
  return cpus;
}

std::vector<std::vector<unsigned>> NodeTopology::cores_among(const std::vector<unsigned>& cpus) const {
  const std::set<unsigned> offered(cpus.begin(), cpus.end());
  std::vector<std::vector<unsigned>> sockets;
  for (hwloc_obj_t socket : inside(topology_.get(), hwloc_get_root_obj(topology_.get()), HWLOC_OBJ_PACKAGE)) {
    std::vector<unsigned>& cores = sockets.emplace_back();
    for (hwloc_obj_t core : inside(topology_.get(), socket, HWLOC_OBJ_CORE)) {
      const std::vector<hwloc_obj_t> threads = inside(topology_.get(), core, HWLOC_OBJ_PU);
      const auto found =
          std::ranges::find_if(threads, [&](hwloc_obj_t each) { return offered.contains(each->os_index); });
      if (found != threads.end()) cores.push_back((*found)->os_index);
    }
  }
  return sockets;
}

void NodeTopology::pin(unsigned cpu) const {
  const Bitmap only = empty_bitmap();
  hwloc_bitmap_only(only.get(), cpu);
  if (hwloc_set_cpubind(topology_.get(), only.get(), HWLOC_CPUBIND_THREAD) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot pin a rank to its core");
  }
}

}  // namespace joulecast
