#include "sim/sweep/scenario.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <utility>

#include "kernels/kernel_list.hpp"
#include "sim/io/platform_file.hpp"
#include "sim/io/values.hpp"
#include "sim/io/yaml_file.hpp"
#include "sim/model/feasibility.hpp"
#include "sim/sweep/goal_keys.hpp"

namespace joulecast {
namespace {

/// Puts one value of a key into a case.
using Setting = std::function<void(Case&)>;

struct Key {
  std::string name;
  const char* example;                                         // of a key that must be given; null otherwise
  std::function<std::vector<Setting>(const YamlValue&)> read;  // one item of its list
};

/// With `range_of`, an item may be a range.
template <class Parser, class Field>
Key key(const char* name, const char* example, Parser parser, Field field, std::optional<Dimension> range_of = {}) {
  const auto settings = [=](const std::string& text) {
    std::vector<Setting> all;
    for (const std::string& each : range_of ? expand_range(text, *range_of) : std::vector{text}) {
      all.emplace_back([field, value = parser(each)](Case& into) { field(into.configuration) = value; });
    }
    return all;
  };
  return {name, example, [settings](const YamlValue& item) { return item.parse(settings); }};
}

#define FIELD(path) [](Configuration& configuration) -> auto& { return configuration.path; }

Grid parse_limited_grid(std::string_view text) {
  const Grid grid = parse_grid(text);
  if (grid.ranks() > max_ranks)
    throw InputError(fmt::format("{} is over the limit of {} ranks", in_quotes(text), max_ranks));
  return grid;
}

/// In the order of the rows: the last key varies fastest.
std::vector<Key> swept_keys(const std::filesystem::path& folder) {
  const auto platforms = std::make_shared<std::map<std::filesystem::path, std::shared_ptr<const Platform>>>();
  const auto read_platform_key = [folder, platforms](const YamlValue& item) -> std::vector<Setting> {
    const auto file = item.parse([&](const std::string& name) { return find_platform(name, folder); });
    auto& platform = (*platforms)[std::filesystem::weakly_canonical(file)];
    if (!platform) platform = std::make_shared<Platform>(read_platform(file));
    return {[platform](Case& into) { into.platform = platform; }};
  };
  return {
      {"platform", "marconi-a3", read_platform_key},
      key("kernel", "[ime, pdgesv]", parse_kernel, FIELD(problem.kernel)),
      key("precision", nullptr, parse_precision, FIELD(problem.precision)),
      key("n", "8640", count_up_to(max_order), FIELD(problem.n), Dimension::count),
      key("block", nullptr, count_up_to(max_block), FIELD(problem.block), Dimension::count),
      key("ranks", "144", count_up_to(max_ranks), FIELD(ranks), Dimension::count),
      key("grid", nullptr, parse_limited_grid, FIELD(problem.grid)),
      key("placement", nullptr, parse_placement, FIELD(placement)),
      key("power_cap", nullptr, parse_power_cap, FIELD(throttle.power_cap), Dimension::power),
      key("frequency", nullptr, parse_frequency, FIELD(throttle.frequency), Dimension::frequency),
  };
}

void fill_in_defaults(Case& each, bool has_grid) {
  Configuration& configuration = each.configuration;
  if (!has_grid) configuration.problem.grid = squarest_grid(configuration.ranks);
  if (configuration.ranks == 0) configuration.ranks = configuration.problem.grid.ranks();
  if (configuration.placement.empty()) configuration.placement = full_placement(*each.platform);
  if (!kernel_named(configuration.problem.kernel).has_block) configuration.problem.block = default_block;
}

/// A key's values.
struct Axis {
  const YamlValue* entry;
  std::vector<Setting> settings;
};

Axis read_axis(const Key& key, const YamlValue& entry) {
  Axis axis{&entry, {}};
  for (const YamlValue& item : entry.items()) {
    std::ranges::move(key.read(item), std::back_inserter(axis.settings));
    if (axis.settings.size() > max_configurations) {
      entry.fail(fmt::format("the list is over the limit of {} configurations; shorten it", max_configurations));
    }
  }
  return axis;
}

void refuse_large_product(const std::vector<Axis>& axes) {
  double product = 1;
  std::vector<std::string> factors;
  for (const auto& [entry, settings] : axes) {
    product *= static_cast<double>(settings.size());
    if (settings.size() > 1) factors.push_back(fmt::format("{} {}", settings.size(), entry->name()));
  }
  if (product <= max_configurations) return;
  std::ranges::max_element(axes, {}, [](const Axis& axis) { return axis.settings.size(); })
      ->entry->fail(fmt::format(
          "the lists multiply to {:.0f} configurations ({}), over the limit of {}; shorten them or split the scenario",
          product, fmt::join(factors, " x "), max_configurations));
}

std::vector<Case> product_of(const std::vector<Axis>& axes, bool has_grid) {
  refuse_large_product(axes);
  std::vector<Case> cases(1);
  for (const Axis& axis : axes) {
    for (const Case& partial : std::exchange(cases, {})) {
      for (const Setting& setting : axis.settings) setting(cases.emplace_back(partial));
    }
  }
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

Scenario read_scenario(const std::filesystem::path& file) {
  const YamlValue root = YamlValue::load(file);
  const std::vector<Key> keys = swept_keys(file.parent_path());
  std::vector<std::string> names = {"format", "kind"};
  for (const Key& each : keys) names.push_back(each.name);
  names.insert(names.end(), {"minimize", "limits", "mix"});
  const std::vector<YamlValue> entries = root.entries(names);
  const auto find = [&](const std::string& name) {
    const auto found = std::ranges::find(entries, name, &YamlValue::name);
    return found == entries.end() ? nullptr : &*found;
  };
  if (const YamlValue* format = find("format")) check_format(*format);
  if (const YamlValue* kind = find("kind")) {
    static const std::array<std::string, 1> kinds = {"sweep"};
    std::ignore = kind->parse([](std::string_view text) { return parse_choice("kind", text, kinds); });
  }

  const bool has_grid = find("grid") != nullptr;
  std::vector<Axis> axes;
  for (const Key& each : keys) {
    if (const YamlValue* entry = find(each.name)) {
      axes.push_back(read_axis(each, *entry));
    } else if (each.example != nullptr && (each.name != "ranks" || !has_grid)) {
      root.fail(fmt::format(R"("{0}" is missing; add a line like "{0}: {1}")", each.name, each.example));
    }
  }
  Scenario scenario{product_of(axes, has_grid), {}};
  if (const YamlValue* entry = find("minimize")) scenario.goal.objective = read_objective(*entry);
  if (const YamlValue* entry = find("limits")) scenario.goal.limits = read_limits(*entry);
  if (const YamlValue* entry = find("mix")) scenario.goal.mix = checked_mix(*entry, scenario.cases);
  return scenario;
}

}  // namespace joulecast
