// The caps and clocks under which a calibration also measures.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sim/model/node_survey.hpp"
#include "sim/model/run.hpp"

namespace joulecast {

struct ThrottleWishes {
  std::vector<Throttle> listed;  // each has a cap or a clock
  bool choose_caps = false;
  bool choose_clocks = false;
};

/// From the options --power-caps and --frequencies: "auto", or values and ranges between commas. Throws InputError.
ThrottleWishes parse_wishes(const std::optional<std::string>& caps, const std::optional<std::string>& clocks);

/// The listed ones, and those chosen from the node's own limits. Empty where the node has reported none.
std::vector<Throttle> plan_throttles(const ThrottleWishes& wishes, const NodeSurvey& node);

/// As in "100W" or "1.2GHz".
std::string label_of(const Throttle& throttle);

/// Puts "joulecast throttle" in front of one of our programs.
std::vector<std::string> throttled(const Throttle& throttle, std::vector<std::string> program);

}  // namespace joulecast
