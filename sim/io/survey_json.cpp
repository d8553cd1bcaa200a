#include "sim/io/survey_json.hpp"

#include <nlohmann/json.hpp>

namespace joulecast {

// NOLINTNEXTLINE(misc-use-internal-linkage): the library finds these by their arguments' namespace
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(NodeSurvey, host, processor, usable, values, meter, why_no_meter, other_load,
                                   is_throttled)

std::string to_json(const NodeSurvey& survey) {
  return nlohmann::json(survey).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

std::optional<NodeSurvey> survey_from_json(std::string_view line) {
  const auto object = nlohmann::json::parse(line, nullptr, false);
  return object.contains("usable") ? std::optional(object.get<NodeSurvey>()) : std::nullopt;
}

}  // namespace joulecast
