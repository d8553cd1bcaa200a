#include "sim/sweep/scenario.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <map>
#include <set>

#include "kernels/kernel_list.hpp"
#include "sim/io/option_keys.hpp"
#include "sim/io/sparse_file.hpp"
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

SweptKey<Case> swept_option_key(const OptionKey& key) {
  const auto checked = [&key](const std::string& text) {
    Problem trial;
    key.parse(text, trial);
    return text;
  };
  return swept_setting<Case>(
      key.name, nullptr, checked,
      [&key](Case& row, const std::string& text) { key.parse(text, row.configuration.problem); }, key.dimension);
}

/// The file is read now, so that a fault in it stops the scenario before any row runs.
SweptKey<Case> matrix_key(const std::filesystem::path& folder) {
  const auto read = [folder](const std::string& name) {
    Problem problem{"spmv", {}, 0, default_block, {}};
    problem.sparse.matrix = folder / name;
    return std::pair(problem.sparse.matrix, read_rows(problem)->order);
  };
  return swept_setting<Case>(
      "matrix", nullptr, read,
      [](Case& row, const auto& file) {
        std::tie(row.configuration.problem.sparse.matrix, row.configuration.problem.n) = file;
      },
      std::nullopt);
}

/// 1 stands for weak, until the row has all its values.
int parse_scaling(std::string_view text) {
  static const std::array<std::string, 2> names = {"strong", "weak"};
  return static_cast<int>(parse_choice("scaling", text, names));
}

/// In the order of the rows: the last key varies fastest.
std::vector<SweptKey<Case>> swept_keys(const std::filesystem::path& folder) {
  std::vector<SweptKey<Case>> keys = {
      platform_key<Case>(folder),
      swept_key<Case>("kernel", "[ime, pdgesv]", parse_kernel, FIELD(problem.kernel)),
      swept_key<Case>("precision", nullptr, parse_precision, FIELD(problem.precision)),
      swept_key<Case>("n", "8640", count_up_to(max_order), FIELD(problem.n), Dimension::count),
      swept_key<Case>("block", nullptr, count_up_to(max_block), FIELD(problem.block), Dimension::count),
      swept_key<Case>("scaling", nullptr, parse_scaling, FIELD(problem.n_per_rank)),
      swept_key<Case>("ranks", "144", count_up_to(max_ranks), FIELD(ranks), Dimension::count),
      swept_key<Case>("grid", nullptr, parse_limited_grid, FIELD(problem.grid)),
      swept_key<Case>("placement", nullptr, parse_placement, FIELD(placement)),
      swept_key<Case>("power_cap", nullptr, parse_power_cap, FIELD(throttle.power_cap), Dimension::power),
      swept_key<Case>("frequency", nullptr, parse_frequency, FIELD(throttle.frequency), Dimension::frequency),
  };
  // The options of one system come before its ranks, so that the rows of a scaling study stay together.
  for (const OptionKey& key : option_keys) {
    const std::string_view name = key.name;
    const bool is_of_system = name == "matrix" || name == "stencil";
    keys.insert(std::ranges::find(keys, is_of_system ? "n" : "power_cap", &SweptKey<Case>::name),
                name == "matrix" ? matrix_key(folder) : swept_option_key(key));
  }
  return keys;
}

void fill_in_defaults(Case& each, bool has_grid) {
  Configuration& configuration = each.configuration;
  Problem& problem = configuration.problem;
  const KernelName& kernel = kernel_named(problem.kernel);
  if (configuration.ranks == 0) configuration.ranks = problem.grid.ranks();
  if (!has_grid || grid_shape(problem) == GridShape::one_row) problem.grid = usual_grid(problem, configuration.ranks);
  if (problem.n_per_rank != 0) {
    // Each rank keeps as many entries.
    problem.n_per_rank = problem.n;
    problem.n =
        static_cast<int>(std::lround(problem.n * std::pow(configuration.ranks, kernel.is_sparse() ? 1.0 / 3 : 0.5)));
  }
  if (!kernel.has_block) problem.block = default_block;
  drop_idle_options(problem);
  if (configuration.placement.empty()) configuration.placement = full_placement(*each.platform, problem.sparse.device);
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

/// A matrix file fixes the size, and is for sparse kernels.
void check_matrix(std::span<const YamlValue> entries) {
  if (const YamlValue* n = find_entry(entries, "n"))
    n->fail(R"(the matrix has its own size; leave "n" or "matrix" out)");
  if (const YamlValue* scaling = find_entry(entries, "scaling")) {
    for (const YamlValue& item : scaling->items()) {
      if (item.parse(parse_scaling) != 0) item.fail("a matrix from a file cannot grow with the ranks; use strong");
    }
  }
  const YamlValue* kernels = find_entry(entries, "kernel");
  for (const YamlValue& item : kernels != nullptr ? kernels->items() : std::vector<YamlValue>()) {
    if (!kernel_named(item.parse(parse_kernel)).is_sparse())
      item.fail(R"(only spmv, cg and pcg take a "matrix"; give the others an "n" in a scenario of their own)");
  }
}

std::map<std::string, double> checked_mix(const YamlValue& entry, const std::vector<Case>& cases) {
  std::map<std::string, double> mix = read_mix(entry);
  if (std::ranges::any_of(cases,
                          [](const Case& each) { return each.configuration.problem.sparse.gpu_power_cap.has_value(); }))
    entry.fail(R"(chooses a cap for sockets only; leave it or "gpu_power_cap" out)");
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

std::pair<CountRange Calibration::*, int> calibrated_size(const Problem& problem) {
  if (!kernel_named(problem.kernel).is_sparse()) return {&Calibration::n, problem.n};
  return {problem.sparse.device == Device::gpu ? &Calibration::gpu_sides : &Calibration::sides,
          static_cast<int>(std::lround(std::cbrt(unknowns_of(problem))))};
}

bool Case::extrapolated() const {
  const auto& ranges = platform->calibrated;
  const auto [range, size] = calibrated_size(configuration.problem);
  return !ranges || !ranges->ranks.holds(configuration.ranks) || !((*ranges).*range).holds(size);
}

Scenario read_scenario(const YamlValue& root, const std::filesystem::path& folder) {
  std::vector<SweptKey<Case>> keys = swept_keys(folder);
  std::vector<std::string> names = {"format", "kind"};
  for (const auto& each : keys) names.push_back(each.name);
  names.insert(names.end(), {"minimize", "limits", "mix"});
  const std::vector<YamlValue> entries = root.entries(names);
  const auto find = [&](const char* name) { return find_entry(entries, name); };
  const bool has_grid = find("grid") != nullptr;
  if (has_grid) std::ranges::find(keys, "ranks", &SweptKey<Case>::name)->example = nullptr;
  if (find("matrix") != nullptr) {
    check_matrix(entries);
    std::ranges::find(keys, "n", &SweptKey<Case>::name)->example = nullptr;
  }
  Scenario scenario{distinct_cases(product_of(root, entries, keys, max_configurations), has_grid), {}};
  if (std::ranges::any_of(scenario.cases, [](const Case& each) { return each.configuration.problem.n > max_order; }))
    find("scaling")->fail(fmt::format("weak scaling takes n over its limit of {}; lower n or the ranks", max_order));
  for (const OptionKey& key : option_keys) {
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
