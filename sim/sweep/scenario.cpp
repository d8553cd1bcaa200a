#include "sim/sweep/scenario.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <map>
#include <set>

#include "kernels/kernel_list.hpp"
#include "sim/io/tuning_keys.hpp"
#include "sim/model/feasibility.hpp"
#include "sim/sweep/goal_keys.hpp"
#include "sim/sweep/product.hpp"

namespace joulecast {
namespace {

#define FIELD(path) [](Case& row) -> auto& { return row.configuration.path; }

Grid parse_limited_grid(std::string_view text) {
  const Grid grid = parse_grid(text);
  if (grid.ranks() > max_ranks)
    throw InputError(fmt::format("{} is over the limit of {} ranks", in_quotes(text), max_ranks));
  return grid;
}

SweptKey<Case> swept_tuning_key(const TuningKey& key) {
  const auto checked = [&key](const std::string& text) {
    Tuning trial;
    key.parse(text, trial);
    return text;
  };
  return swept_setting<Case>(
      key.name, nullptr, checked,
      [&key](Case& row, const std::string& text) { key.parse(text, row.configuration.problem.tuning); }, key.dimension);
}

/// In the order of the rows: the last key varies fastest.
std::vector<SweptKey<Case>> swept_keys(const std::filesystem::path& folder) {
  std::vector<SweptKey<Case>> keys = {
      platform_key<Case>(folder),
      swept_key<Case>("kernel", "[ime, pdgesv]", parse_kernel, FIELD(problem.kernel)),
      swept_key<Case>("precision", nullptr, parse_precision, FIELD(problem.precision)),
      swept_key<Case>("n", "8640", count_up_to(max_order), FIELD(problem.n), Dimension::count),
      swept_key<Case>("block", nullptr, count_up_to(max_block), FIELD(problem.block), Dimension::count),
      swept_key<Case>("ranks", "144", count_up_to(max_ranks), FIELD(ranks), Dimension::count),
      swept_key<Case>("grid", nullptr, parse_limited_grid, FIELD(problem.grid)),
      swept_key<Case>("placement", nullptr, parse_placement, FIELD(placement)),
      swept_key<Case>("power_cap", nullptr, parse_power_cap, FIELD(throttle.power_cap), Dimension::power),
      swept_key<Case>("frequency", nullptr, parse_frequency, FIELD(throttle.frequency), Dimension::frequency),
  };
  std::ranges::transform(tuning_keys, std::inserter(keys, std::ranges::find(keys, "power_cap", &SweptKey<Case>::name)),
                         swept_tuning_key);
  return keys;
}

void fill_in_defaults(Case& each, bool has_grid) {
  Configuration& configuration = each.configuration;
  Problem& problem = configuration.problem;
  const KernelName& kernel = kernel_named(problem.kernel);
  if (configuration.ranks == 0) configuration.ranks = problem.grid.ranks();
  if (!has_grid || kernel.grid == GridShape::one_row) problem.grid = kernel.grid_for(configuration.ranks);
  if (configuration.placement.empty()) configuration.placement = full_placement(*each.platform);
  if (!kernel.has_block) problem.block = default_block;
  drop_idle_tuning(problem);
}

std::vector<Case> distinct_cases(std::vector<Case> cases, bool has_grid) {
  std::vector<Case> distinct;
  std::set<Case> seen;
  for (Case& each : cases) {
    fill_in_defaults(each, has_grid);
    if (seen.insert(each).second) distinct.push_back(each);
  }
  return distinct;
}

std::map<std::string, double> checked_mix(const YamlValue& entry, const std::vector<Case>& cases) {
  std::map<std::string, double> mix = read_mix(entry);
  for (const auto& share : mix) {
    if (std::ranges::none_of(cases,
                             [&](const Case& each) { return each.configuration.problem.kernel == share.first; })) {
      entry.fail(fmt::format(R"({} is not in the list under "kernel"; add it there)", share.first));
    }
  }
  std::erase_if(mix, [](const auto& share) { return share.second == 0; });
  return mix;
}

}  // namespace

Scenario read_scenario(const YamlValue& root, const std::filesystem::path& folder) {
  std::vector<SweptKey<Case>> keys = swept_keys(folder);
  std::vector<std::string> names = {"format", "kind"};
  for (const auto& each : keys) names.push_back(each.name);
  names.insert(names.end(), {"minimize", "limits", "mix"});
  const std::vector<YamlValue> entries = root.entries(names);
  const auto find = [&](const char* name) { return find_entry(entries, name); };
  const bool has_grid = find("grid") != nullptr;
  if (has_grid) std::ranges::find(keys, "ranks", &SweptKey<Case>::name)->example = nullptr;
  Scenario scenario{distinct_cases(product_of(root, entries, keys, max_configurations), has_grid), {}};
  for (const TuningKey& key : tuning_keys) {
    const auto applies = [&](const Case& each) { return key.applies_to(each.configuration.problem); };
    const YamlValue* entry = find(key.name);
    if (entry != nullptr && std::ranges::none_of(scenario.cases, applies)) entry->fail(key.complaint());
  }
  if (const YamlValue* entry = find("minimize")) scenario.goal.objective = read_objective(*entry);
  if (const YamlValue* entry = find("limits")) scenario.goal.limits = read_limits(*entry);
  if (const YamlValue* entry = find("mix")) scenario.goal.mix = checked_mix(*entry, scenario.cases);
  return scenario;
}

}  // namespace joulecast
