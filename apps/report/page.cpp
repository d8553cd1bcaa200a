#include "apps/report/page.hpp"

#include <fmt/core.h>

#include <boost/algorithm/string/replace.hpp>
#include <vector>

#include "sim/io/values.hpp"
#include "sim/model/parameters.hpp"

namespace joulecast {
namespace {

using Json = nlohmann::ordered_json;

std::string as_text(std::string text) {
  boost::replace_all(text, "&", "&amp;");
  boost::replace_all(text, "<", "&lt;");
  return text;
}

}  // namespace

std::string report_page(const std::string& title, const std::string& answer, const Json& data,
                        std::string_view script) {
  // Within a script element, only a "<" can end the data.
  const std::string json =
      boost::replace_all_copy(data.dump(-1, ' ', false, Json::error_handler_t::replace), "<", "\\u003c");
  return fmt::format(R"(<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'">
<title>{0} - joulecast</title>
<style>{2}</style>
<header><h1 id="answer">{1}</h1><p class="source">{0} &middot; joulecast {7}</p></header>
<main></main>
<noscript>The charts and tables need JavaScript.</noscript>
<script id="data" type="application/json">{3}</script>
<script>{4}</script>
<script>{5}{6}</script>
</html>
)",
                     as_text(title), as_text(answer), assets::style, json, assets::chart_library, assets::page_script,
                     script, JOULECAST_VERSION);
}

Json page_table(std::span<const Record> records) {
  Json table = {{"columns", Json::array()}, {"rows", Json::array()}};
  for (const Record& record : records) {
    Json& row = table["rows"].emplace_back();
    for (const Field& field : record) {
      row.push_back(json_of(field.cell));
      if (&record == records.data()) table["columns"].push_back(field.column);
    }
  }
  return table;
}

Json page_platform(const Platform& platform) {
  std::vector<Record> records;
  for (const Parameter& parameter : parameters_of(platform)) {
    const Provenance& provenance = platform.provenance.at(parameter.key);
    const auto text = [&](double si) { return format_quantity(si, parameter.dimension, 4); };
    const auto& ends = provenance.interval;
    records.push_back({{"key", parameter.key},
                       {"value", text(parameter.get(platform))},
                       {"standing", to_text(provenance.standing)},
                       {"interval", ends ? text(ends->first) + " to " + text(ends->second) : ""},
                       {"meaning", std::string(parameter.help)},
                       {"source", provenance.source}});
  }
  return {{"name", platform.name}, {"description", platform.description}, {"values", page_table(records)}};
}

}  // namespace joulecast
