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

/// Gives a package zone a long-term limit of 150 W, behind a short-term one.
void add_power_limit(const Sandbox& sandbox, const std::string& sysfs, const std::string& zone);

/// A cpufreq policy that may run from 1 to 3 GHz, and is set to 1.2 to 2.8.
void add_policy(const Sandbox& sandbox, const std::string& sysfs, int number);

/// One socket in the folder `sysfs`, whose package draws `watts` and whose DRAM a tenth of that, while this object
/// lives. Both counters wrap within the first half second.
class RunningRapl {
 public:
  RunningRapl(const Sandbox& sandbox, const std::string& sysfs, double watts, bool has_dram = true);

 private:
  std::jthread writer_;
};

/// Builds an NVML with two GPUs, whose counters move every 0.1 s. Both draw 50 W, and the first 200 W more from the
/// moment that the file "busy" is made. If the file "lost" exists, reading fails. Returns what a command needs in front
/// to load it.
std::string fake_nvml(const Sandbox& sandbox);

/// An mpirun command for two "nodes" on loopback. Each has its own daemon, one CPU, and its sysfs in sys-2 or sys-3.
std::string two_node_launcher(const Sandbox& sandbox);

}  // namespace joulecast::testing
