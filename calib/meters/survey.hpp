#pragma once

#include "sim/model/node_survey.hpp"

namespace joulecast {

/// Takes half a second, in which it watches what else runs.
NodeSurvey survey_node();

}  // namespace joulecast
