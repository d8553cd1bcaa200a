#include "sim/io/profile_json.hpp"

#include <istream>
#include <nlohmann/json.hpp>

namespace joulecast {

using nlohmann::json;

// NOLINTBEGIN(misc-use-internal-linkage): the library finds these by their arguments' namespace
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Grid, rows, columns)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Problem, kernel, precision, n, block, grid)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Configuration, problem, ranks, placement)
// NOLINTEND(misc-use-internal-linkage)

std::string to_json(std::span<const Configuration> configurations) {
  return json(std::vector(configurations.begin(), configurations.end())).dump();
}

std::vector<Configuration> configurations_from_json(std::istream& text) { return json::parse(text); }

std::string to_json(const WorkProfile& profile) {
  json all = json::array();
  for (const WorkProfile::Stretch& stretch : profile.stretches) {
    json parts = json::array();
    for (const auto& [socket, ranks, total, most_flops, most_bytes] : stretch.parts) {
      parts.push_back({socket, ranks, total.work_class, total.precision, total.flops.value, total.bytes.value,
                       total.working_set.value, most_flops.value, most_bytes.value});
    }
    all.push_back({stretch.steps, parts});
  }
  return json::array({profile.main_class, all}).dump();
}

WorkProfile profile_from_json(std::string_view text) {
  const json all = json::parse(text);
  WorkProfile profile{{}, all[0]};
  for (const json& stretch : all[1]) {
    auto& parts = profile.stretches.emplace_back(WorkProfile::Stretch{stretch[0], {}}).parts;
    for (const json& part : stretch[1]) {
      const auto number = [&](int position) { return part[position].get<double>(); };
      const Work total{part[2], part[3], Flops(number(4)), Bytes(number(5)), Bytes(number(6))};
      parts.push_back({part[0], part[1], total, Flops(number(7)), Bytes(number(8))});
    }
  }
  return profile;
}

}  // namespace joulecast
