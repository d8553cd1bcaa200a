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

namespace joulecast {
namespace {

/// Puts one value of a key into a case.
using Setting = std::function<void(Case&)>;

struct Key {
  std::string name;
  const char* example;  // of a key that must be given; null otherwise
  std::function<Setting(const YamlValue&)> read;
};

template <class Parser, class Field>
Key key(const char* name, const char* example, Parser parser, Field field) {
  return {name, example, [=](const YamlValue& item) -> Setting {
            return [field, value = item.parse(parser)](Case& into) { field(into.configuration) = value; };
          }};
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
  const auto read_platform_key = [folder, platforms](const YamlValue& item) -> Setting {
    const auto file = item.parse([&](const std::string& name) { return find_platform(name, folder); });
    auto& platform = (*platforms)[std::filesystem::weakly_canonical(file)];
    if (!platform) platform = std::make_shared<Platform>(read_platform(file));
    return [platform](Case& into) { into.platform = platform; };
  };
  return {
      {"platform", "marconi-a3", read_platform_key},
      key("kernel", "[ime, pdgesv]", parse_kernel, FIELD(problem.kernel)),
      key("precision", nullptr, parse_precision, FIELD(problem.precision)),
      key("n", "8640", count_up_to(max_order), FIELD(problem.n)),
      key("block", nullptr, count_up_to(max_block), FIELD(problem.block)),
      key("ranks", "144", count_up_to(max_ranks), FIELD(ranks)),
      key("grid", nullptr, parse_limited_grid, FIELD(problem.grid)),
      key("placement", nullptr, parse_placement, FIELD(placement)),
      key("power_cap", nullptr, parse_power_cap, FIELD(throttle.power_cap)),
      key("frequency", nullptr, parse_frequency, FIELD(throttle.frequency)),
  };
}

void fill_in_defaults(Case& each, bool has_grid) {
  Configuration& configuration = each.configuration;
  if (!has_grid) configuration.problem.grid = squarest_grid(configuration.ranks);
  if (configuration.ranks == 0) configuration.ranks = configuration.problem.grid.ranks();
  if (configuration.placement.empty()) configuration.placement = full_placement(*each.platform);
  if (!kernel_named(configuration.problem.kernel).has_block) configuration.problem.block = default_block;
}

void refuse_large_product(const std::vector<YamlValue>& lists) {
  double product = 1;
  std::vector<std::string> factors;
  for (const YamlValue& list : lists) {
    product *= static_cast<double>(list.items().size());
    if (list.items().size() > 1) factors.push_back(fmt::format("{} {}", list.items().size(), list.name()));
  }
  if (product <= max_configurations) return;
  std::ranges::max(lists, {}, [](const YamlValue& list) { return list.items().size(); })
      .fail(fmt::format(
          "the lists multiply to {:.0f} configurations ({}), over the limit of {}; shorten them or split the scenario",
          product, fmt::join(factors, " x "), max_configurations));
}

}  // namespace

std::vector<Case> read_scenario(const std::filesystem::path& file) {
  const YamlValue root = YamlValue::load(file);
  const std::vector<Key> keys = swept_keys(file.parent_path());
  std::vector<std::string> names = {"format", "kind"};
  for (const Key& each : keys) names.push_back(each.name);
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
  refuse_large_product(entries);

  const bool has_grid = find("grid") != nullptr;
  std::vector<Case> cases(1);
  for (const Key& each : keys) {
    const YamlValue* entry = find(each.name);
    if (entry == nullptr) {
      if (each.example == nullptr || (each.name == "ranks" && has_grid)) continue;
      root.fail(fmt::format(R"("{0}" is missing; add a line like "{0}: {1}")", each.name, each.example));
    }
    std::vector<Setting> settings;
    for (const YamlValue& item : entry->items()) settings.push_back(each.read(item));
    for (const Case& partial : std::exchange(cases, {})) {
      for (const Setting& setting : settings) setting(cases.emplace_back(partial));
    }
  }

  std::vector<Case> distinct;
  std::set<std::pair<const Platform*, Configuration>> seen;
  for (Case& each : cases) {
    fill_in_defaults(each, has_grid);
    if (seen.emplace(each.platform.get(), each.configuration).second) distinct.push_back(each);
  }
  return distinct;
}

}  // namespace joulecast
