// A prediction as JSON: what joulecast-kernel-smpi prints, and what a worker hands back.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "sim/model/run.hpp"

namespace joulecast {

void add_json(nlohmann::ordered_json& object, const Tally& tally);
void add_json(nlohmann::ordered_json& object, const Prediction& prediction);
Prediction prediction_from_json(const nlohmann::ordered_json& object);

}  // namespace joulecast
