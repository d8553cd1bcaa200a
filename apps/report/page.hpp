// What all reports share.
#pragma once

#include <nlohmann/json.hpp>
#include <span>
#include <string>
#include <string_view>

#include "sim/io/table.hpp"
#include "sim/model/platform.hpp"

namespace joulecast {

/// The files of this folder, and Chart.js; the build makes them into strings.
namespace assets {
extern const std::string_view chart_library, style, page_script, sweep_script, program_script, comparison_script,
    schedule_script;
}  // namespace assets

/// The page opens with `answer`. `script` draws the rest from `data`, and puts text into it only as text.
std::string report_page(const std::string& title, const std::string& answer, const nlohmann::ordered_json& data,
                        std::string_view script);

/// {"columns": [...], "rows": [[...], ...]}
nlohmann::ordered_json page_table(std::span<const Record> records);

/// Its name, and a table of its values with their standing.
nlohmann::ordered_json page_platform(const Platform& platform);

}  // namespace joulecast
