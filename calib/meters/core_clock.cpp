#include "calib/meters/core_clock.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <fstream>
#include <iterator>
#include <stdexcept>
#include <vector>

#include "calib/meters/node_settings.hpp"
#include "calib/meters/sysfs.hpp"

namespace joulecast {
namespace {

std::filesystem::path policy_of(int cpu) {
  for (const std::filesystem::path& policy : clock_policies()) {
    std::ifstream list(sysfs() / policy / "affected_cpus");
    const std::vector<int> cpus(std::istream_iterator<int>(list), {});
    if (std::ranges::count(cpus, cpu) == 0) continue;
    if (cpus.size() == 1) return policy;
    throw std::runtime_error(
        fmt::format("CPU {} shares its cpufreq policy, so its rank would lower the clock of others at work", cpu));
  }
  throw std::runtime_error(fmt::format("CPU {} has no cpufreq policy", cpu));
}

}  // namespace

CoreClock::CoreClock(int cpu)
    : policy_(policy_of(cpu)),
      lowest_(value_in(policy_ / "cpuinfo_min_freq")),
      floor_(value_in(policy_ / "scaling_min_freq")),
      ceiling_(value_in(policy_ / "scaling_max_freq")) {
  if (ceiling_ <= lowest_) throw std::runtime_error(fmt::format("CPU {} is held at its lowest clock already", cpu));
}

void CoreClock::set(ClockLevel level) const {
  // The lower limit may never pass the upper one.
  const bool moves_floor = floor_ > lowest_;
  if (level == ClockLevel::low && moves_floor) write_value(policy_ / "scaling_min_freq", lowest_);
  write_value(policy_ / "scaling_max_freq", level == ClockLevel::low ? lowest_ : ceiling_);
  if (level == ClockLevel::high && moves_floor) write_value(policy_ / "scaling_min_freq", floor_);
}

}  // namespace joulecast
