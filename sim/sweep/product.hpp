// Scenarios of every kind are the product of their keys' lists.
#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "sim/io/platform_file.hpp"
#include "sim/io/values.hpp"
#include "sim/io/yaml_file.hpp"

namespace joulecast {

enum class ScenarioKind : std::uint8_t { sweep, schedule };

/// By `kind`, or without that key by whether there is one for `jobs` or `policy`. Also checks `format`.
ScenarioKind kind_of(const YamlValue& root);

template <class Row>
struct SweptKey {
  using Setting = std::function<void(Row&)>;  // puts one value into a row

  std::string name;
  const char* example;                                         // of a key that must be given; null otherwise
  std::function<std::vector<Setting>(const YamlValue&)> read;  // one item of its list
  bool (*is_one_item)(const YamlValue&) = nullptr;             // whether a list is a single value
};

/// `put` takes a row, and what `parser` gave. With `range_of`, an item may be a range.
template <class Row, class Parser, class Put>
SweptKey<Row> swept_setting(const char* name, const char* example, Parser parser, Put put,
                            std::optional<Dimension> range_of) {
  const auto settings = [=](const std::string& text) {
    std::vector<typename SweptKey<Row>::Setting> all;
    for (const std::string& each : range_of ? expand_range(text, *range_of) : std::vector{text}) {
      all.emplace_back([put, value = parser(each)](Row& into) { put(into, value); });
    }
    return all;
  };
  return {name, example, [settings](const YamlValue& item) { return item.parse(settings); }};
}

/// Likewise, for a value that is one field of a row.
template <class Row, class Parser, class Field>
SweptKey<Row> swept_key(const char* name, const char* example, Parser parser, Field field,
                        std::optional<Dimension> range_of = {}) {
  return swept_setting<Row>(
      name, example, parser, [field](Row& into, const auto& value) { field(into) = value; }, range_of);
}

[[noreturn]] void fail_for_missing(const YamlValue& root, const std::string& key, const char* example);

/// A key, and how many values it has.
struct Factor {
  const YamlValue* entry;
  std::size_t values;
};

void refuse_large_product(const std::vector<Factor>& factors, std::size_t limit);

/// The last key varies fastest. Throws InputError.
template <class Row>
std::vector<Row> product_of(const YamlValue& root, std::span<const YamlValue> entries,
                            const std::vector<SweptKey<Row>>& keys, std::size_t limit) {
  std::vector<std::vector<typename SweptKey<Row>::Setting>> axes;
  std::vector<Factor> factors;
  for (const SweptKey<Row>& key : keys) {
    const YamlValue* entry = find_entry(entries, key.name);
    if (entry == nullptr && key.example != nullptr) fail_for_missing(root, key.name, key.example);
    if (entry == nullptr) continue;
    auto& settings = axes.emplace_back();
    for (const YamlValue& item : key.is_one_item&& key.is_one_item(*entry) ? std::vector{*entry} : entry->items()) {
      settings.append_range(key.read(item));
      if (settings.size() > limit)
        entry->fail(fmt::format("the list is over the limit of {} configurations; shorten it", limit));
    }
    factors.push_back({entry, settings.size()});
  }
  refuse_large_product(factors, limit);
  std::vector<Row> rows(1);
  for (const auto& settings : axes) {
    for (const Row& partial : std::exchange(rows, {})) {
      for (const auto& setting : settings) setting(rows.emplace_back(partial));
    }
  }
  return rows;
}

/// The key `platform`, for rows that have a member of that name.
template <class Row>
SweptKey<Row> platform_key(const std::filesystem::path& folder) {
  const auto platforms = std::make_shared<std::map<std::filesystem::path, std::shared_ptr<const Platform>>>();
  return {"platform", "marconi-a3", [folder, platforms](const YamlValue& item) {
            const auto file = item.parse([&](const std::string& name) { return find_platform(name, folder); });
            auto& platform = (*platforms)[std::filesystem::weakly_canonical(file)];
            if (!platform) platform = std::make_shared<Platform>(read_platform(file));
            return std::vector<typename SweptKey<Row>::Setting>{[platform](Row& into) { into.platform = platform; }};
          }};
}

}  // namespace joulecast
