// Stand-ins for hardware that a test machine lacks: RAPL in sysfs, and a second node.
#pragma once

#include <cstdint>
#include <string>
#include <thread>

#include "tests/support/programs.hpp"

namespace joulecast::testing {

inline constexpr std::uint64_t intel_package_range = 262'143'328'850;
inline constexpr std::uint64_t intel_dram_range = 65'712'999'613;

/// Makes SYSFS/class/powercap/ZONE as Linux does, with its counter at zero.
void add_zone(const Sandbox& sandbox, const std::string& sysfs, const std::string& zone, const std::string& name,
              std::uint64_t range = intel_package_range);
void set_counter(const Sandbox& sandbox, const std::string& sysfs, const std::string& zone, std::uint64_t microjoules);

/// One socket in the folder `sysfs`, whose package draws `watts` and whose DRAM a tenth of that, while this object
/// lives. Both counters wrap within the first half second.
class RunningRapl {
 public:
  RunningRapl(const Sandbox& sandbox, const std::string& sysfs, double watts, bool has_dram = true);

 private:
  std::jthread writer_;
};

/// An mpirun command for two "nodes" on loopback. Each has its own daemon, one CPU, and its sysfs in sys-2 or sys-3.
std::string two_node_launcher(const Sandbox& sandbox);

}  // namespace joulecast::testing
