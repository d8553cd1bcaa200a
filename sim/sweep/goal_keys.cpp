#include "sim/sweep/goal_keys.hpp"

#include <fmt/core.h>

#include <array>
#include <cmath>

#include "sim/io/values.hpp"

namespace joulecast {
namespace {

double quantity(const YamlValue& entry, Dimension dimension, double max) {
  return entry.parse([=](std::string_view text) { return parse_quantity(text, dimension, 0, max); });
}

}  // namespace

Objective read_objective(const YamlValue& entry) {
  static const std::array<std::string, 4> names = {"wall", "energy", "time", "edp"};
  return static_cast<Objective>(entry.parse([](std::string_view text) { return parse_choice("goal", text, names); }));
}

Limits read_limits(const YamlValue& entry) {
  static const std::array<std::string, 3> names = {"time", "power", "slowdown"};
  Limits limits;
  for (const YamlValue& limit : entry.entries(names)) {
    if (limit.name() == "time") limits.time = limit.parse(parse_duration);
    if (limit.name() == "power") limits.power = Watts(quantity(limit, Dimension::power, 1e9));
    if (limit.name() == "slowdown") limits.slowdown = quantity(limit, Dimension::percentage, 1000);
  }
  return limits;
}

std::map<std::string, double> read_mix(const YamlValue& entry) {
  std::map<std::string, double> mix;
  double sum = 0;
  for (const YamlValue& kernel : entry.entries(kernel_words()))
    sum += mix[kernel.name()] = quantity(kernel, Dimension::percentage, 1);
  // Three times 33 % is meant as thirds.
  if (std::abs(sum - 1) > 0.015) entry.fail(fmt::format("the shares add up to {:g} %; make that 100 %", 100 * sum));
  for (auto& [kernel, share] : mix) share /= sum;
  return mix;
}

}  // namespace joulecast
