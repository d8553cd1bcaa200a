#include "sim/io/csv_file.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <functional>
#include <utility>

#include "sim/io/values.hpp"

namespace joulecast {

CsvFile::CsvFile(std::string name, std::string_view text, const std::string& key_column,
                 std::span<const std::string> known)
    : name_(std::move(name)), header_{} {
  const auto is_header = [&](const Row& row) {
    return row.cells.size() > 1 &&
           std::ranges::any_of(row.cells, [&](const std::string& cell) { return same_word(cell, key_column); });
  };
  const auto found = find_separator(text, [&](auto rows) { return std::ranges::any_of(rows, is_header); });
  if (!found) {
    throw InputError(name_ + ":1",
                     fmt::format("no header row has a column \"{}\"; is this a CSV file in UTF-8?", key_column));
  }
  separator_ = *found;
  rows_ = split_rows(text, separator_, text.size());
  const auto header = std::ranges::find_if(rows_, is_header);
  header_ = *header;
  rows_.erase(rows_.begin(), header + 1);
  std::erase_if(rows_, [&](const Row& row) { return row.cells == header_.cells; });  // files that were joined
  const std::size_t written_width = header_.cells.size();
  read_header(known);
  // One row with a cell too many has its values under the wrong columns, even if its last cell is empty.
  const auto width_of = [](const Row& row) { return row.cells.size(); };
  const bool are_alike =
      rows_.size() > 1 && std::ranges::adjacent_find(rows_, std::not_equal_to(), width_of) == rows_.end();
  for (const Row& row : rows_) {
    const std::size_t width = header_.cells.size();
    if (row.cells.size() < width || (row.cells.size() > written_width && !are_alike) ||
        !std::ranges::all_of(std::span(row.cells).subspan(width), &std::string::empty)) {
      throw InputError(place(row),
                       fmt::format("the row has {} cells and the header {}; check its separators and quotes",
                                   row.cells.size(), width));
    }
  }
  std::vector<std::size_t> used;
  used.reserve(positions_.size());
  for (const auto& column : positions_) used.push_back(column.second);
  decimals_ = DecimalMark(rows_, used, separator_);
}

void CsvFile::read_header(std::span<const std::string> known) {
  while (header_.cells.back().empty()) header_.cells.pop_back();
  for (std::size_t position = 0; position < header_.cells.size(); ++position) {
    std::string& column = header_.cells[position];
    boost::to_lower(column);
    std::ranges::replace(column, ' ', '_');
    if (std::ranges::contains(known, column) && !positions_.emplace(column, position).second) {
      throw InputError(place(header_), fmt::format("the column {} is there twice; keep one", in_quotes(column)));
    }
  }
  for (const std::string& column : header_.cells) {
    // Short names are all near each other.
    if (const std::string* meant = near_miss(column, known); meant != nullptr && meant->size() > 4 && !has(*meant)) {
      throw InputError(place(header_), unknown("column", column, known));
    }
  }
}

void CsvFile::require(const std::string& column) const {
  if (!has(column)) throw InputError(place(header_), fmt::format("the column \"{}\" is missing; add it", column));
}

std::string CsvFile::place(const Row& row) const { return fmt::format("{}:{}", name_, row.line); }

std::string CsvFile::text(const Row& row, const std::string& column) const {
  const auto found = positions_.find(column);
  if (found == positions_.end()) return "";
  const std::string& cell = row.cells[found->second];
  return is_missing(cell) ? "" : cell;
}

std::optional<double> CsvFile::number(const Row& row, const std::string& column, double min, double max) const {
  return parse(row, column, [&](const std::string& cell) {
    return parse_quantity(decimals_.with_point(cell), Dimension::ratio, min, max);
  });
}

std::optional<int> CsvFile::count(const Row& row, const std::string& column, int min, int max) const {
  return parse(row, column, [&](const std::string& cell) { return parse_count(decimals_.with_point(cell), min, max); });
}

}  // namespace joulecast
