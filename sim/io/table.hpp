// Rows of named cells, written as CSV, as JSON, or in columns for a terminal.
#pragma once

#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace joulecast {

/// Empty, a whole number, a number, or text.
using Cell = std::variant<std::monostate, long, double, std::string>;

/// In the given unit; empty where there is none.
template <class Quantity>
Cell cell_of(const std::optional<Quantity>& quantity, double unit = 1) {
  return quantity ? Cell(quantity->value / unit) : Cell();
}

inline Cell flag(bool is_set) { return is_set ? 1L : 0L; }

nlohmann::ordered_json json_of(const Cell& cell);

struct Field {
  std::string_view column;
  Cell cell;
};

/// All records of a table have the same columns.
using Record = std::vector<Field>;

/// An object.
nlohmann::ordered_json json_of(const Record& record);

inline Record joined(Record first, const Record& second) {
  first.append_range(second);
  return first;
}

std::string csv_header(const Record& record);

/// Text that a spreadsheet would run as a formula gets an apostrophe in front.
std::string csv_text(std::string text);

std::string csv_line(const Record& record);

/// With a header, unless there are none.
std::string to_csv(std::span<const Record> records);

/// An array of objects.
std::string to_json(std::span<const Record> records);

/// Pads lines of text into columns; `alignment` has '<' or '>' for each. The last cell of a line that is short of
/// cells runs on, and widens no column.
std::string aligned(const std::vector<std::vector<std::string>>& lines, std::string_view alignment);

/// A line from which a shell makes these very words.
std::string shell_line(std::vector<std::string> words);

}  // namespace joulecast
