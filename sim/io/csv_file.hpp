// Tables whose columns have known names, under any title rows. Everything here throws InputError, with file and line.
#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "sim/io/csv_rows.hpp"
#include "sim/io/input_error.hpp"

namespace joulecast {

class CsvFile {
 public:
  using Row = CsvRow;

  /// The header is the first row that has `key_column`. Columns that are not `known` are passed over, unless they look
  /// like a slip for one that is missing.
  CsvFile(std::string name, std::string_view text, const std::string& key_column, std::span<const std::string> known);

  /// In lower case, in the file's order.
  [[nodiscard]] const std::vector<std::string>& columns() const { return header_.cells; }
  [[nodiscard]] bool has(const std::string& column) const { return positions_.contains(column); }
  void require(const std::string& column) const;
  [[nodiscard]] char separator() const { return separator_; }
  [[nodiscard]] char decimal_mark() const { return decimals_.mark(); }

  [[nodiscard]] const std::vector<Row>& rows() const { return rows_; }
  /// "file:line"
  [[nodiscard]] std::string place(const Row& row) const;

  /// Empty where the cell is, where it says that there is no value, or where the file has no such column.
  [[nodiscard]] std::string text(const Row& row, const std::string& column) const;

  /// Applies `parser` to a cell that is not empty.
  template <class Parser>
  [[nodiscard]] auto parse(const Row& row, const std::string& column, const Parser& parser) const {
    const std::string cell = text(row, column);
    using Value = decltype(parser(cell));
    if (cell.empty()) return std::optional<Value>();
    return std::optional<Value>(located(place(row) + ": " + column, [&] { return parser(cell); }));
  }

  [[nodiscard]] std::optional<double> number(const Row& row, const std::string& column, double min, double max) const;
  [[nodiscard]] std::optional<int> count(const Row& row, const std::string& column, int min, int max) const;

 private:
  void read_header(std::span<const std::string> known);

  std::string name_;
  char separator_ = ',';
  Row header_;
  std::map<std::string, std::size_t> positions_;
  std::vector<Row> rows_;
  DecimalMark decimals_;
};

}  // namespace joulecast
