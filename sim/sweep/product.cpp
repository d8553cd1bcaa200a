#include "sim/sweep/product.hpp"

#include <array>

namespace joulecast {

ScenarioKind kind_of(const YamlValue& root) {
  const std::vector<YamlValue> entries = root.entries();
  if (const YamlValue* format = find_entry(entries, "format")) check_format(*format);
  if (const YamlValue* kind = find_entry(entries, "kind")) {
    static const std::array<std::string, 2> kinds = {"sweep", "schedule"};
    return static_cast<ScenarioKind>(
        kind->parse([](std::string_view text) { return parse_choice("kind", text, kinds); }));
  }
  const bool has_jobs = find_entry(entries, "jobs") != nullptr || find_entry(entries, "policy") != nullptr;
  return has_jobs ? ScenarioKind::schedule : ScenarioKind::sweep;
}

void fail_for_missing(const YamlValue& root, const std::string& key, const char* example) {
  root.fail(fmt::format(R"("{0}" is missing; add a line like "{0}: {1}")", key, example));
}

void refuse_large_product(const std::vector<Factor>& factors, std::size_t limit) {
  double product = 1;
  std::vector<std::string> texts;
  for (const auto& [entry, values] : factors) {
    product *= static_cast<double>(values);
    if (values > 1) texts.push_back(fmt::format("{} {}", values, entry->name()));
  }
  if (product <= static_cast<double>(limit)) return;
  std::ranges::max_element(factors, {}, &Factor::values)
      ->entry->fail(fmt::format(
          "the lists multiply to {:.0f} configurations ({}), over the limit of {}; shorten them or split the scenario",
          product, fmt::join(texts, " x "), limit));
}

}  // namespace joulecast
