// The cells of a table as programs and spreadsheets save it: with commas, semicolons or tabs, decimal points or commas,
// and empty rows. Every reader of tables builds on this.
#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace joulecast {

struct CsvRow {
  long line;
  std::vector<std::string> cells;
};

/// The first `most` rows that are neither empty nor a note.
std::vector<CsvRow> split_rows(std::string_view text, char separator, std::size_t most);

/// The separator with which the first hundred rows look as the caller expects.
std::optional<char> find_separator(std::string_view text, const std::function<bool(std::span<const CsvRow>)>& suits);

/// Whether the cell is empty, or says that there is no value.
bool is_missing(std::string_view cell);

/// How a table writes its decimals.
class DecimalMark {
 public:
  DecimalMark() = default;
  /// Learnt from these columns.
  DecimalMark(std::span<const CsvRow> rows, std::span<const std::size_t> columns, char separator);

  [[nodiscard]] char mark() const { return is_comma_.value_or(false) ? ',' : '.'; }

  /// Throws InputError, without a place, where a mark may separate thousands.
  [[nodiscard]] std::string with_point(std::string cell) const;

 private:
  std::optional<bool> is_comma_;  // none where no cell tells
};

}  // namespace joulecast
