#include "calib/meters/survey.hpp"

#include <unistd.h>

#include <array>
#include <climits>
#include <filesystem>

#include "calib/meters/node_settings.hpp"
#include "calib/meters/other_load.hpp"
#include "calib/meters/sysfs.hpp"
#include "calib/meters/throttle_lease.hpp"
#include "calib/meters/topology.hpp"

namespace joulecast {
namespace {

namespace fs = std::filesystem;

void add_count(NodeSurvey& survey, const std::string& key, const fs::path& file, double unit) {
  if (const auto count = read_count(file).value_or(0); count > 0)
    survey.values[key] = static_cast<double>(count) * unit;
}

/// The long-term limit of a package is the cap under which it runs when none is asked for.
void add_power_limit(NodeSurvey& survey) {
  std::error_code absent;
  for (const auto& entry : fs::directory_iterator(sysfs() / "class/powercap", absent)) {
    const fs::path& zone = entry.path();
    if (!zone.filename().string().starts_with("intel-rapl:") || word_in(zone / "name") != "package-0") continue;
    const std::string constraint = long_term_constraint(zone);
    const auto file = [&](const char* name) { return zone / (constraint + name); };
    add_count(survey, "socket.tdp", file(read_count(zone / "enabled") == 1 ? "power_limit_uw" : "max_power_uw"), 1e-6);
    add_count(survey, "socket.rapl_window", file("time_window_us"), 1e-6);
  }
}

}  // namespace

NodeSurvey survey_node() {
  const NodeTopology topology;
  NodeSurvey survey;
  std::array<char, HOST_NAME_MAX + 1> host{};
  gethostname(host.data(), HOST_NAME_MAX);
  survey.host = host.data();
  survey.processor = topology.processor();
  for (const auto& cores : topology.cores_among(topology.own_cpus()))
    survey.usable.push_back(static_cast<int>(cores.size()));
  survey.values = {{"node.sockets", survey.usable.size()},
                   {"node.memory", topology.memory().value},
                   {"socket.cores", topology.cores_per_socket()},
                   {"memory.core_cache", topology.core_cache().value},
                   {"memory.shared_cache", topology.shared_cache().value}};
  const fs::path policy = sysfs() / "devices/system/cpu/cpufreq/policy0";
  add_count(survey, "clock.min", policy / "cpuinfo_min_freq", 1e3);
  add_count(survey, "clock.max", policy / "cpuinfo_max_freq", 1e3);
  add_count(survey, "clock.base", policy / "base_frequency", 1e3);
  add_power_limit(survey);
  try {
    survey.meter = open_meter()->name;
  } catch (const MeterError& error) {
    survey.why_no_meter = error.what();
  }
  survey.other_load = other_load_while_asleep(NodeSurvey::duration);
  survey.is_throttled = is_node_throttled();
  return survey;
}

}  // namespace joulecast
