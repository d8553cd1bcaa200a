#include "sim/io/csv_file.hpp"

#include <csv.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <functional>
#include <utility>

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
  std::vector<CsvFile::Row> split(std::string_view text, std::size_t most) {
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
    CsvFile::Row row = std::exchange(self.row_, {});
    const bool is_note = !row.cells.empty() && row.cells.front().starts_with("# ");
    if (!is_note && !std::ranges::all_of(row.cells, &std::string::empty)) self.rows_.push_back(std::move(row));
  }

  csv_parser parser_{};
  CsvFile::Row row_{};
  std::vector<CsvFile::Row> rows_;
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

CsvFile::CsvFile(std::string name, std::string_view text, const std::string& key_column,
                 std::span<const std::string> known)
    : name_(std::move(name)), header_{} {
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  const auto is_header = [&](const Row& row) {
    return row.cells.size() > 1 &&
           std::ranges::any_of(row.cells, [&](const std::string& cell) { return same_word(cell, key_column); });
  };
  constexpr std::array separators = {',', ';', '\t', '|'};
  const auto* const found = std::ranges::find_if(separators, [&](char separator) {
    return std::ranges::any_of(Splitter(separator).split(text, most_title_rows), is_header);
  });
  if (found == separators.end()) {
    throw InputError(name_ + ":1",
                     fmt::format("no header row has a column \"{}\"; is this a CSV file in UTF-8?", key_column));
  }
  separator_ = *found;
  rows_ = Splitter(separator_).split(text, text.size());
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
  find_decimal_mark();
}

void CsvFile::read_header(std::span<const std::string> known) {
  while (header_.cells.back().empty()) header_.cells.pop_back();
  for (std::size_t position = 0; position < header_.cells.size(); ++position) {
    std::string& column = header_.cells[position];
    boost::to_lower(column);
    std::ranges::replace(column, ' ', '_');
    if (std::ranges::find(known, column) != known.end() && !positions_.emplace(column, position).second) {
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

void CsvFile::find_decimal_mark() {
  const auto shows = [&](char mark) {
    return std::ranges::any_of(rows_, [&](const Row& row) {
      return std::ranges::any_of(
          positions_, [&](const auto& column) { return shows_decimal_mark(row.cells[column.second], mark); });
    });
  };
  if (shows(',')) {
    decimal_comma_ = true;
  } else if (separator_ == ',' || shows('.')) {
    decimal_comma_ = false;
  }
}

std::string CsvFile::with_decimal_point(std::string cell) const {
  const char mark = decimal_mark();
  const char other = mark == ',' ? '.' : ',';
  if (shows_decimal_mark(cell, other)) {
    std::ranges::replace(cell, other, '.');
    return cell;
  }
  if (cell.find(other) != std::string::npos || (!decimal_comma_ && cell.find(mark) != std::string::npos)) {
    throw InputError(fmt::format("{} may have a thousands separator; save the file without them", in_quotes(cell)));
  }
  std::ranges::replace(cell, mark, '.');
  return cell;
}

void CsvFile::require(const std::string& column) const {
  if (!has(column)) throw InputError(place(header_), fmt::format("the column \"{}\" is missing; add it", column));
}

std::string CsvFile::place(const Row& row) const { return fmt::format("{}:{}", name_, row.line); }

std::string CsvFile::text(const Row& row, const std::string& column) const {
  const auto found = positions_.find(column);
  if (found == positions_.end()) return "";
  const std::string& cell = row.cells[found->second];
  constexpr std::array nothings = {"na", "n/a", "#n/a", "nan", "null", "none", "-"};
  return std::ranges::any_of(nothings, [&](const char* word) { return same_word(cell, word); }) ? "" : cell;
}

std::optional<double> CsvFile::number(const Row& row, const std::string& column, double min, double max) const {
  return parse(row, column, [&](const std::string& cell) {
    return parse_quantity(with_decimal_point(cell), Dimension::ratio, min, max);
  });
}

std::optional<int> CsvFile::count(const Row& row, const std::string& column, int min, int max) const {
  return parse(row, column, [&](const std::string& cell) { return parse_count(with_decimal_point(cell), min, max); });
}

}  // namespace joulecast
