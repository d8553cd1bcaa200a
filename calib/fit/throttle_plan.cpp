#include "calib/fit/throttle_plan.hpp"

#include <fmt/core.h>

#include <boost/algorithm/string/split.hpp>
#include <cmath>
#include <set>

#include "sim/io/files.hpp"
#include "sim/io/input_error.hpp"
#include "sim/io/values.hpp"

namespace joulecast {
namespace {

constexpr std::size_t most_values = 32;

std::vector<std::string> values_in(const std::string& list, Dimension dimension) {
  std::vector<std::string> items;
  boost::split(items, list, [](char c) { return c == ','; });
  std::vector<std::string> values;
  for (const std::string& item : items) values.append_range(expand_range(item, dimension));
  if (values.size() > most_values) throw InputError(fmt::format("has over {} values; give fewer", most_values));
  return values;
}

}  // namespace

ThrottleWishes parse_wishes(const std::optional<std::string>& caps, const std::optional<std::string>& clocks) {
  ThrottleWishes wishes{{}, caps && same_word(*caps, "auto"), clocks && same_word(*clocks, "auto")};
  const auto read = [&](const char* option, const std::string& list, Dimension dimension, const auto& parse) {
    located(option, [&] {
      for (const std::string& text : values_in(list, dimension)) wishes.listed.push_back(parse(text));
    });
  };
  if (caps && !wishes.choose_caps) {
    read("--power-caps", *caps, Dimension::power,
         [](std::string_view text) { return Throttle{parse_power_cap(text), {}}; });
  }
  if (clocks && !wishes.choose_clocks) {
    read("--frequencies", *clocks, Dimension::frequency,
         [](std::string_view text) { return Throttle{{}, parse_frequency(text)}; });
  }
  std::erase(wishes.listed, Throttle());
  return wishes;
}

std::vector<Throttle> plan_throttles(const ThrottleWishes& wishes, const NodeSurvey& node) {
  std::set<Throttle> all(wishes.listed.begin(), wishes.listed.end());
  const auto& values = node.values;
  if (wishes.choose_caps && values.contains("socket.tdp")) {
    // Memory-bound work draws about three quarters of the TDP, and an awake socket a third.
    for (const double share : {0.5, 0.65, 0.8}) all.insert({Watts(std::round(share * values.at("socket.tdp"))), {}});
  }
  if (wishes.choose_clocks && values.contains("clock.min") && values.contains("clock.max")) {
    const double lowest = values.at("clock.min");
    // Turbo clocks are not granted to all cores at once.
    const double highest =
        values.contains("clock.base") ? values.at("clock.base") : std::lerp(lowest, values.at("clock.max"), 0.6);
    for (const double share : {0.0, 0.5, 1.0}) {
      all.insert({{}, Hertz(std::max(lowest, 1e8 * std::floor(std::lerp(lowest, highest, share) / 1e8)))});
    }
  }
  return {all.begin(), all.end()};
}

std::string label_of(const Throttle& throttle) {
  std::string label = to_text(throttle);
  std::erase(label, ' ');
  return label;
}

std::vector<std::string> throttled(const Throttle& throttle, std::vector<std::string> program) {
  if (!throttle.is_set()) return program;
  program.front() = program_folder() / program.front();
  program.insert(program.begin(), {"joulecast", "throttle", throttle.power_cap ? "--power-cap" : "--frequency",
                                   label_of(throttle), "--"});
  return program;
}

}  // namespace joulecast
