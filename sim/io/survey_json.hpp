// How joulecast-probe hands its surveys to joulecast: a line of JSON each.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "sim/model/node_survey.hpp"

namespace joulecast {

std::string to_json(const NodeSurvey& survey);

/// None for any other line.
std::optional<NodeSurvey> survey_from_json(std::string_view line);

}  // namespace joulecast
