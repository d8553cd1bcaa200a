#include "sim/io/profile_json.hpp"

#include <istream>
#include <nlohmann/json.hpp>

#include "sim/io/option_keys.hpp"

namespace joulecast {

using nlohmann::json;

std::string to_json(std::span<const Configuration> configurations) {
  json all = json::array();
  for (const auto& [problem, ranks, placement, throttle] : configurations) {
    json options;
    // As bytes, because a file's name need not be UTF-8.
    for (const OptionKey& key : option_keys) {
      const std::string word = key.word(problem);
      options.push_back(std::vector(word.begin(), word.end()));
    }
    const Grid grid = problem.grid;
    all.push_back({problem.kernel,
                   problem.precision,
                   problem.n,
                   problem.block,
                   {grid.rows, grid.columns, grid.layers},
                   options,
                   ranks,
                   placement});
  }
  return all.dump();
}

std::vector<Configuration> configurations_from_json(std::istream& text) {
  std::vector<Configuration> all;
  for (const json& each : json::parse(text)) {
    Problem problem{each[0], each[1], each[2], each[3], {each[4][0], each[4][1], each[4][2]}};
    for (std::size_t i = 0; i < option_keys.size(); ++i) {
      const std::vector<char> word = each[5][i];
      option_keys.at(i).parse({word.data(), word.size()}, problem);
    }
    all.push_back({problem, each[6], each[7], {}});
  }
  return all;
}

std::string to_json(const WorkProfile& profile) {
  json all = json::array();
  for (const WorkProfile::Stretch& stretch : profile.stretches) {
    json parts = json::array();
    for (const auto& [socket, ranks, total, most_flops, most_bytes, most_calls] : stretch.parts) {
      parts.push_back({socket, ranks, total.work_class, total.precision, total.flops.value, total.bytes.value,
                       total.working_set.value, most_flops.value, most_bytes.value, most_calls});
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
      parts.push_back({part[0], part[1], total, Flops(number(7)), Bytes(number(8)), number(9)});
    }
  }
  return profile;
}

}  // namespace joulecast
