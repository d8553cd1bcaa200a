#include "sim/io/csv_rows.hpp"

#include <csv.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string/trim.hpp>
#include <utility>

#include "sim/io/files.hpp"
#include "sim/io/input_error.hpp"
#include "sim/io/values.hpp"

namespace joulecast {
namespace {

constexpr std::size_t most_title_rows = 100;

class Splitter {
 public:
  explicit Splitter(char separator) {
    csv_init(&parser_, 0);
    csv_set_delim(&parser_, separator);
    csv_set_space_func(&parser_, [](unsigned char c) { return c == ' ' ? 1 : 0; });
  }
  Splitter(const Splitter&) = delete;
  Splitter& operator=(const Splitter&) = delete;
  ~Splitter() { csv_free(&parser_); }

  /// The first `most` rows that are not empty. The text goes in by lines, which is how rows learn their numbers.
  std::vector<CsvRow> split(std::string_view text, std::size_t most) {
    for (long line = 1; !text.empty() && rows_.size() < most; ++line) {
      std::size_t end = std::min(text.find_first_of("\r\n"), text.size() - 1) + 1;
      if (text.substr(end - 1).starts_with("\r\n")) ++end;
      if (row_.cells.empty()) row_.line = line;
      csv_parse(&parser_, text.data(), end, add_cell, end_row, this);
      text.remove_prefix(end);
    }
    csv_fini(&parser_, add_cell, end_row, this);
    return std::move(rows_);
  }

 private:
  static void add_cell(void* cell, std::size_t size, void* self) {
    std::string text = size == 0 ? "" : std::string(static_cast<const char*>(cell), size);
    boost::trim(text);
    static_cast<Splitter*>(self)->row_.cells.push_back(std::move(text));
  }

  static void end_row(int /*terminator*/, void* pointer) {
    auto& self = *static_cast<Splitter*>(pointer);
    CsvRow row = std::exchange(self.row_, {});
    const bool is_note = !row.cells.empty() && row.cells.front().starts_with("# ");
    if (!is_note && !std::ranges::all_of(row.cells, &std::string::empty)) self.rows_.push_back(std::move(row));
  }

  csv_parser parser_{};
  CsvRow row_{};
  std::vector<CsvRow> rows_;
};

/// Whether the cell is a number in which `mark` can only be the decimal one.
bool shows_decimal_mark(const std::string& cell, char mark) {
  const std::size_t at = cell.find(mark);
  if (at == std::string::npos || cell.find_first_not_of(std::string("+-0123456789eE") + mark) != std::string::npos) {
    return false;
  }
  const bool may_be_thousands = at >= 1 && at <= 3 && cell.front() != '0' && cell.size() == at + 4;
  return !may_be_thousands && at == cell.rfind(mark);
}

}  // namespace

std::vector<CsvRow> split_rows(std::string_view text, char separator, std::size_t most) {
  return Splitter(separator).split(without_byte_order_mark(text), most);
}

std::optional<char> find_separator(std::string_view text, const std::function<bool(std::span<const CsvRow>)>& suits) {
  for (const char separator : {',', ';', '\t', '|'}) {
    if (suits(split_rows(text, separator, most_title_rows))) return separator;
  }
  return std::nullopt;
}

bool is_missing(std::string_view cell) {
  constexpr std::array nothings = {"", "na", "n/a", "#n/a", "n/e", "nan", "null", "none", "-"};
  return cell.size() <= 4 && std::ranges::any_of(nothings, [&](const char* word) { return same_word(cell, word); });
}

DecimalMark::DecimalMark(std::span<const CsvRow> rows, std::span<const std::size_t> columns, char separator) {
  const auto shows = [&](char mark) {
    return std::ranges::any_of(rows, [&](const CsvRow& row) {
      return std::ranges::any_of(columns, [&](std::size_t column) {
        return column < row.cells.size() && shows_decimal_mark(row.cells[column], mark);
      });
    });
  };
  if (shows(',')) {
    is_comma_ = true;
  } else if (separator == ',' || shows('.')) {
    is_comma_ = false;
  }
}

std::string DecimalMark::with_point(std::string cell) const {
  const char other = mark() == ',' ? '.' : ',';
  if (shows_decimal_mark(cell, other)) {
    std::ranges::replace(cell, other, '.');
    return cell;
  }
  // With both marks, as in 1.234,56, the first separates thousands.
  if (const auto last = cell.rfind(other); last != std::string::npos && cell.find(mark()) == last + 4) {
    std::erase(cell, other);
  } else if (last != std::string::npos || (!is_comma_ && cell.contains(mark()))) {
    throw InputError(fmt::format("{} may have a thousands separator; save the file without them", in_quotes(cell)));
  }
  std::ranges::replace(cell, mark(), '.');
  return cell;
}

}  // namespace joulecast
