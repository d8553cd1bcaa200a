// What a node says about itself before a calibration.
#pragma once

#include <map>
#include <string>

#include "sim/model/layout.hpp"
#include "sim/model/units.hpp"

namespace joulecast {

struct NodeSurvey {
  std::string host;
  std::string processor;
  Placement usable;                      // the cores of each socket that the launcher hands out
  std::map<std::string, double> values;  // by parameter key, in SI units
  std::string meter;                     // empty if there is none
  std::string why_no_meter;
  double other_load = 0;
  bool is_throttled = false;  // by "joulecast throttle", which may have been killed

  static constexpr Seconds duration{0.5};
};

}  // namespace joulecast
