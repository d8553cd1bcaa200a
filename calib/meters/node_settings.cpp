#include "calib/meters/node_settings.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <cmath>
#include <cstring>
#include <fstream>
#include <map>
#include <ranges>
#include <set>
#include <thread>

#include "calib/meters/sysfs.hpp"

namespace joulecast {
namespace {

namespace fs = std::filesystem;

// RAPL rounds a limit down to its power unit, which is commonly an eighth of this.
constexpr long one_watt = 1'000'000;

/// Within sysfs, and sorted.
std::set<fs::path> entries(const fs::path& folder, std::string_view prefix) {
  std::set<fs::path> found;
  std::error_code absent;
  for (const auto& entry : fs::directory_iterator(sysfs() / folder, absent)) {
    if (entry.path().filename().string().starts_with(prefix)) found.insert(folder / entry.path().filename());
  }
  return found;
}

/// cpufreq takes new limits over a moment after the write.
void read_back(const fs::path& file, long value, long rounding) {
  for (int tries = 1;; ++tries) {
    const long found = value_in(file);
    if (found <= value && found >= value - rounding) return;
    if (tries == 100) {
      throw std::runtime_error(
          fmt::format("{} reads {} after {} was written", (sysfs() / file).string(), found, value));
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
}

void plan_cap(Watts cap, std::vector<SettingChange>& changes) {
  std::map<int, std::vector<fs::path>> sockets;  // each with a zone for each die
  for (const fs::path& zone : entries("class/powercap", "intel-rapl:")) {
    if (const auto socket = socket_of_zone(word_in(sysfs() / zone / "name"))) sockets[*socket].push_back(zone);
  }
  if (sockets.empty()) throw std::runtime_error("this node has no RAPL zones, as is usual in a virtual machine");
  for (const auto& [socket, dies] : sockets) {
    for (const fs::path& zone : dies) {
      const std::string constraint = long_term_constraint(sysfs() / zone);
      if (constraint.empty())
        throw std::runtime_error(fmt::format("socket {} has no power limit, as is usual on AMD", socket));
      const fs::path limit = zone / (constraint + "power_limit_uw");
      const long enabled = value_in(zone / "enabled");
      const long wanted = std::lround(cap.value * one_watt / static_cast<double>(dies.size()));
      // RAPL would also wrap a limit that is too large for its 15 bits.
      const long highest = value_in(enabled == 1 ? limit : zone / (constraint + "max_power_uw"));
      if (wanted > highest) {
        throw std::runtime_error(fmt::format("socket {} is limited to {:g} W, and a cap is never raised", socket,
                                             static_cast<double>(highest * std::ssize(dies)) / one_watt));
      }
      changes.push_back({limit, value_in(limit), wanted, one_watt});
      // Writing this also sets bits that cannot be read back, so it is left alone where it is on.
      if (enabled != 1) changes.push_back({zone / "enabled", enabled, 1});
    }
  }
}

/// Equal limits fix the clock under every driver and governor. Returns the clock.
Hertz plan_clock(Hertz clock, std::vector<SettingChange>& changes) {
  long chosen = 0;
  for (const fs::path& policy : clock_policies()) {
    const long lowest = value_in(policy / "cpuinfo_min_freq");
    const long highest = value_in(policy / "cpuinfo_max_freq");
    const long asked = std::lround(clock.value / 1e3);
    if (asked < lowest || asked > highest) {
      throw std::runtime_error(fmt::format("this node runs from {:g} to {:g} GHz", static_cast<double>(lowest) / 1e6,
                                           static_cast<double>(highest) / 1e6));
    }
    std::optional<long> step;
    std::ifstream steps(sysfs() / policy / "scaling_available_frequencies");
    for (long each = 0; steps >> each;) {
      if (each <= asked) step = std::max(each, step.value_or(each));
    }
    const long kilohertz = step.value_or(asked);
    if (const long ceiling = value_in(policy / "scaling_max_freq"); kilohertz > ceiling) {
      throw std::runtime_error(fmt::format("this node is limited to {:g} GHz, and a clock is never raised",
                                           static_cast<double>(ceiling) / 1e6));
    }
    chosen = kilohertz;
    // The lower limit may never pass the upper one, on the way there or back.
    changes.insert(changes.end(), {{policy / "scaling_min_freq", value_in(policy / "scaling_min_freq"), lowest},
                                   {policy / "scaling_max_freq", value_in(policy / "scaling_max_freq"), kilohertz},
                                   {policy / "scaling_min_freq", lowest, kilohertz}});
  }
  return Hertz(1e3 * static_cast<double>(chosen));
}

/// Changes that change nothing, and whose undoing brings the limits back from any lower ones.
void plan_dvfs(std::vector<SettingChange>& changes) {
  for (const fs::path& policy : clock_policies()) {
    for (const char* limit : {"scaling_min_freq", "scaling_max_freq"}) {
      const long value = value_in(policy / limit);
      changes.push_back({policy / limit, value, value});
    }
  }
}

}  // namespace

long value_in(const fs::path& file) {
  const auto value = read_count(sysfs() / file);
  if (!value) throw std::runtime_error(fmt::format("{} cannot be read", (sysfs() / file).string()));
  return static_cast<long>(*value);
}

void write_value(const fs::path& file, long value) {
  std::ofstream stream(sysfs() / file);
  stream << value << '\n';
  stream.close();
  if (stream) return;
  throw std::runtime_error(fmt::format("{} refuses {}: {}; the firmware may have locked it", (sysfs() / file).string(),
                                       value, std::strerror(errno)));
}

std::set<fs::path> clock_policies() {
  std::set<fs::path> policies = entries("devices/system/cpu/cpufreq", "policy");
  // Those whose CPUs are offline cannot be read.
  std::erase_if(policies, [](const fs::path& policy) { return !read_count(sysfs() / policy / "scaling_max_freq"); });
  if (policies.empty()) throw std::runtime_error("this node has no cpufreq policies, as is usual in a virtual machine");
  return policies;
}

std::string long_term_constraint(const fs::path& zone) {
  for (int constraint = 0; constraint < 3; ++constraint) {
    std::string prefix = fmt::format("constraint_{}_", constraint);
    if (word_in(zone / (prefix + "name")) == "long_term") return prefix;
  }
  return "";
}

SettingPlan plan_settings(const Throttle& throttle, bool for_dvfs) {
  SettingPlan plan{throttle, {}};
  if (for_dvfs) plan_dvfs(plan.changes);
  if (throttle.power_cap) plan_cap(*throttle.power_cap, plan.changes);
  if (throttle.frequency) plan.throttle.frequency = plan_clock(*throttle.frequency, plan.changes);
  for (const SettingChange& change : plan.changes) {
    const fs::path file = sysfs() / change.file;
    if (access(file.c_str(), W_OK) == 0) continue;
    throw std::runtime_error(fmt::format("{} cannot be written: {}; that needs root, or an administrator's udev rule",
                                         file.string(), std::strerror(errno)));
  }
  return plan;
}

void apply_settings(std::span<const SettingChange> changes) {
  std::map<fs::path, SettingChange> last;
  for (const SettingChange& change : changes) {
    write_value(change.file, change.after);
    last.insert_or_assign(change.file, change);
  }
  for (const auto& [file, change] : last) read_back(file, change.after, change.rounding);
}

void undo_settings(std::span<const SettingChange> changes) {
  std::map<fs::path, long> first;
  for (const SettingChange& change : std::views::reverse(changes)) {
    first[change.file] = change.before;
    try {
      write_value(change.file, change.before);
    } catch (const std::runtime_error&) {  // NOLINT(bugprone-empty-catch): a file that took no write needs none back
    }
  }
  for (const auto& [file, value] : first) read_back(file, value, 0);
}

}  // namespace joulecast
