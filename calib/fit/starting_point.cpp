#include "calib/fit/starting_point.hpp"

#include <algorithm>
#include <cmath>

#include "sim/model/parameters.hpp"

namespace joulecast {
namespace {

void adopt(Platform& platform, const std::string& key, double value, const char* source) {
  const Parameter& parameter = parameter_named(key);
  if (!is_assumed(platform, key) || parameter.get(platform) == value) return;
  parameter.set(platform, std::clamp(value, parameter.min, parameter.max));
  platform.provenance[key].source = source;
}

void at_least(Platform& platform, const std::string& key, double value) {
  if (value > parameter_named(key).get(platform)) adopt(platform, key, value, "the most that a run used");
}

/// An assumed cap that a run's GPUs exceeded goes, with room for the calls that draw more than the mean.
void make_room_for_gpus(Platform& base, const MeasuredRun& run) {
  if (base.gpu.per_node == 0 || !run.drives_gpus() || !run.energies.gpu) return;
  const int metered = run.metered_gpus.value_or(base.gpu.per_node * run.nodes);
  const int driven = std::min(run.configuration.ranks, metered);
  const Watts each = (*run.energies.gpu / run.window - base.gpu.idle * (metered - driven)) / driven;
  if (each > base.gpu.tdp)
    adopt(base, "gpu.tdp", std::ceil(1.25 * each.value), "raised so that it slows none of the measured runs");
}

void at_most(Platform& platform, const std::string& key, double value) {
  if (value < parameter_named(key).get(platform)) adopt(platform, key, value, "lowered to suit the runs");
}

}  // namespace

bool is_assumed(const Platform& platform, const std::string& key) {
  return platform.provenance.at(key).standing == Standing::assumed;
}

std::optional<Watts> tightest_cap(std::span<const MeasuredRun> runs) {
  std::optional<Watts> tightest;
  for (const MeasuredRun& run : runs) {
    if (const auto cap = run.configuration.throttle.power_cap) tightest = std::min(*cap, tightest.value_or(*cap));
  }
  return tightest;
}

Platform starting_point(Platform base, std::span<const MeasuredRun> runs) {
  std::size_t sockets = 0;
  for (const MeasuredRun& run : runs) {
    const Placement& placement = run.configuration.placement;
    if (placement.empty() || run.activity == Activity::ping_pong) continue;
    at_least(base, "socket.cores", std::ranges::max(placement));
    make_room_for_gpus(base, run);
    if (const auto clock = run.configuration.throttle.frequency) {
      at_most(base, "clock.min", clock->value);
      at_least(base, "clock.max", clock->value);
      for (const char* key : {"dense.turbo", "streaming.turbo"})
        at_least(base, key, std::min(*clock, base.clock.max).value);
    }
    if (run.activity == Activity::counted) continue;
    at_least(base, "nodes", run.nodes);
    sockets = std::max(sockets, placement.size());
  }
  if (sockets > 0) adopt(base, "node.sockets", static_cast<double>(sockets), "the most that a run used");
  // A socket that got work done under a cap needs well under that to be awake.
  if (const auto cap = tightest_cap(runs); cap && *cap * 0.9 < base.power.awake) {
    for (const char* key : {"power.awake", "power.idle"}) at_most(base, key, cap->value / 2);
  }
  return base;
}

}  // namespace joulecast
