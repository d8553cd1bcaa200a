#include "sim/model/work_profile.hpp"

#include <algorithm>

#include "sim/model/caches.hpp"

namespace joulecast {

WorkProfile::Price WorkProfile::price(const Platform& platform, std::span<const OperatingPoint> points) const {
  Price sum;
  for (const Stretch& stretch : stretches) {
    Seconds longest;
    Seconds on_socket;
    int socket = -1;
    for (const Part& part : stretch.parts) {
      if (part.socket != socket) on_socket = {};
      socket = part.socket;
      const OperatingPoint& point = points[socket];
      const double misses = miss_ratio(platform, part.ranks, part.total.working_set);
      const Load all = load_of(platform, part.total, misses);
      const Work busiest{part.total.work_class, part.total.precision, part.most_flops, part.most_bytes, {},
                         part.most_calls};
      const Seconds time = std::max(time_alone(platform, load_of(platform, busiest, misses), point),
                                    all.dram_bytes / (platform.memory.socket_bandwidth * point.bandwidth));
      on_socket += time;
      sum.socket_time += time * stretch.steps;
      longest = std::max(longest, on_socket);
      sum.package += package_energy(platform, all, point) * stretch.steps;
      sum.dram_bytes += all.dram_bytes * stretch.steps;
      sum.gpu += all.gpu_energy * stretch.steps;
    }
    sum.busy += longest * stretch.steps;
  }
  return sum;
}

}  // namespace joulecast
