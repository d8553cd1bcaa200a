#include "apps/gpu_measurement.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace joulecast {

std::string GpuMeasurement::add_to(nlohmann::ordered_json& object) const {
  if (!before_ || !start_ || !end_)
    return log_.failure().empty() ? "" : "gpu      not measured: " + log_.failure() + "\n";
  const Reading idle = *start_ - *before_;
  const Reading used = *end_ - *start_;
  if (used.time < GpuLog::shortest_window) return "gpu      not measured: that takes a command of a second or more\n";
  if (std::ranges::any_of(used.sockets, [](const auto& gpu) { return gpu.second.package == Joules(); }))
    return "gpu      not measured: a counter did not move\n";

  std::string text;
  for (const auto& [gpu, energy] : used.sockets) {
    const std::vector<GpuLog::Point> points = log_.timeline(gpu, *start_, *end_);
    const Watts peak = std::ranges::max(points, {}, &GpuLog::Point::power).power;
    const Watts still = idle.sockets.at(gpu).package / idle.time;
    auto& entry = object["gpus"].emplace_back(nlohmann::ordered_json{
        {"gpu", gpu}, {"gpu_j", energy.package.value}, {"idle_power_w", still.value}, {"peak_power_w", peak.value}});
    for (const auto& [time, power] : points)
      entry["timeline"].push_back({{"time_s", time.value}, {"power_w", power.value}});
    text += fmt::format("gpu {:<4} {:.6g} J; {:.4g} W beforehand, {:.4g} W at the peak\n", gpu, energy.package.value,
                        still.value, peak.value);
  }

  const Joules total = used.sum().package;
  const Joules at_idle = idle.sum().package / idle.time * used.time;
  const bool was_idle = at_idle <= total * 1.2;
  const Joules still = std::min(at_idle, total);
  object["gpu_j"] = total.value;
  if (was_idle) {
    object["gpu_static_j"] = still.value;
    object["gpu_dynamic_j"] = (total - still).value;
  }
  const auto add = [&](const char* key, double value, bool is_known = true) {
    if (object[key].is_number())
      object[key] = is_known ? nlohmann::ordered_json(object[key].get<double>() + value) : nullptr;
  };
  add("energy_j", total.value);
  add("mean_power_w", (total / used.time).value);
  add("idle_power_w", (idle.sum().package / idle.time).value, was_idle);
  add("static_j", still.value, was_idle);
  add("dynamic_j", (total - still).value, was_idle);
  text += was_idle ? fmt::format("gpus     {:.6g} J: {:.6g} J static, {:.6g} J dynamic\n", total.value, still.value,
                                 (total - still).value)
                   : fmt::format("gpus     {:.6g} J; static not measured: they drew more beforehand\n", total.value);
  return object["energy_j"].is_number() ? text + fmt::format("in all   {:.6g} J\n", object["energy_j"].get<double>())
                                        : text;
}

}  // namespace joulecast
