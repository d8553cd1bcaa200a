#include "sim/io/matrix_market.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string/predicate.hpp>
#include <charconv>
#include <cmath>
#include <limits>
#include <utility>

#include "sim/io/files.hpp"
#include "sim/io/input_error.hpp"
#include "sim/io/values.hpp"
#include "sim/model/problem.hpp"

namespace joulecast {
namespace {

constexpr std::size_t longest_line = 1'000'000;

}  // namespace

MatrixMarketReader::MatrixMarketReader(const std::filesystem::path& path)
    : path_(path.string()), file_(open_input(path)), line_(longest_line + 1) {
  read_banner();
  read_size();
}

std::string MatrixMarketReader::place() const { return fmt::format("{}:{}", path_, std::max(1L, line_number_)); }

void MatrixMarketReader::fail(std::string_view cause) const { throw InputError(place(), cause); }

bool MatrixMarketReader::read_line() {
  if (file_.peek() == std::ifstream::traits_type::eof()) return false;
  ++line_number_;
  if (!file_.getline(line_.data(), std::ssize(line_))) fail("the line is over the limit of 1 MB");
  std::string_view rest(line_.data(), file_.gcount() - (file_.eof() ? 0 : 1));
  if (line_number_ == 1) rest = without_byte_order_mark(rest);
  const auto is_space = [](char c) { return c == ' ' || c == '\t' || c == '\r'; };
  words_.clear();
  for (const auto* start = rest.begin(); (start = std::find_if_not(start, rest.end(), is_space)) != rest.end();) {
    start = words_.emplace_back(start, std::find_if(start, rest.end(), is_space)).end();
  }
  return true;
}

bool MatrixMarketReader::read_data_line() {
  while (read_line()) {
    if (!words_.empty() && !words_.front().starts_with('%')) return true;
  }
  return false;
}

void MatrixMarketReader::read_banner() {
  while (read_line() && words_.empty()) {
  }
  if (words_.size() != 5 || !words_[0].starts_with('%') || !boost::iends_with(words_[0], "%MatrixMarket")) {
    fail(
        "not a Matrix Market file in plain text; it must start like \"%%MatrixMarket matrix coordinate real general\"");
  }
  static const std::array<std::string, 1> objects = {"matrix"};
  static const std::array<std::string, 2> formats = {"coordinate", "array"};
  static const std::array<std::string, 5> fields = {"pattern", "real", "double", "integer", "unsigned-integer"};
  static const std::array<std::string, 3> symmetries = {"general", "symmetric", "skew-symmetric"};
  if (boost::iequals(words_[3], "complex")) fail("the matrix is complex; the kernels take real matrices only");
  located(place(), [&] {
    parse_choice("object", words_[1], objects);
    coordinate_ = parse_choice("format", words_[2], formats) == 0;
    pattern_ = parse_choice("field", words_[3], fields) == 0;
    symmetry_ = static_cast<Symmetry>(parse_choice("symmetry", words_[4], symmetries));
  });
  if (pattern_ && !coordinate_) fail("a pattern matrix must have the coordinate format");
}

void MatrixMarketReader::read_size() {
  if (!read_data_line() || words_.size() != (coordinate_ ? 3 : 2)) {
    fail(coordinate_ ? "expected the size line: rows, columns and entries"
                     : "expected the size line: rows and columns");
  }
  rows_ = static_cast<int>(whole_number("the row count", words_[0], 1, max_order));
  columns_ = static_cast<int>(whole_number("the column count", words_[1], 1, max_order));
  if (symmetry_ != Symmetry::general && rows_ != columns_) fail("a symmetric matrix must be square");
  array_row_ = symmetry_ == Symmetry::skew ? 1 : 0;
  if (coordinate_) {
    stored_ = whole_number("the entry count", words_[2], 0, 1L << 50U);
  } else if (symmetry_ == Symmetry::general) {
    stored_ = long{rows_} * columns_;
  } else {
    stored_ = long{rows_} * (rows_ + 1) / 2 - long{rows_} * array_row_;
  }
}

double MatrixMarketReader::number(std::string_view word) const {
  double value = 0;
  const auto [end, error] = std::from_chars(word.begin() + (word.starts_with('+') ? 1 : 0), word.end(), value);
  if (error != std::errc() || end != word.end() || !std::isfinite(value)) {
    fail(fmt::format("{} is not a finite number; write it like -1.5 or 2e-3", in_quotes(word)));
  }
  return value;
}

long MatrixMarketReader::whole_number(std::string_view what, std::string_view word, long min, long max) const {
  const double value = number(word);
  if (value != std::floor(value) || value < static_cast<double>(min) || value > static_cast<double>(max)) {
    fail(fmt::format("{} is {}, and must be a whole number from {} to {}", what, in_quotes(word), min, max));
  }
  return static_cast<long>(value);
}

MatrixEntry MatrixMarketReader::read_entry() {
  if (!coordinate_) {
    if (words_.size() != 1) fail("expected one value on each line");
    const MatrixEntry entry{array_row_, array_column_, number(words_[0])};
    if (++array_row_ == rows_) {
      ++array_column_;
      array_row_ = symmetry_ == Symmetry::general ? 0 : array_column_ + (symmetry_ == Symmetry::skew ? 1 : 0);
    }
    return entry;
  }
  if (words_.size() != (pattern_ ? 2 : 3))
    fail(pattern_ ? "expected row and column" : "expected row, column and value");
  return {static_cast<int>(whole_number("the row", words_[0], 1, rows_)) - 1,
          static_cast<int>(whole_number("the column", words_[1], 1, columns_)) - 1, pattern_ ? 1 : number(words_[2])};
}

std::optional<MatrixEntry> MatrixMarketReader::next() {
  if (mirror_) return std::exchange(mirror_, std::nullopt);
  if (!read_data_line()) {
    if (read_ < stored_) fail(fmt::format("the file ends after {} of its {} entries", read_, stored_));
    return std::nullopt;
  }
  if (++read_ > stored_) fail(fmt::format("there are more entries than the {} that the size line gives", stored_));
  const MatrixEntry entry = read_entry();
  if (symmetry_ == Symmetry::general) return entry;
  if (entry.row == entry.column) {
    if (symmetry_ == Symmetry::skew && entry.value != 0) fail("a skew-symmetric matrix has zeros on its diagonal");
    return entry;
  }
  // Mirroring a file that already lists both triangles would double every entry.
  const int side = entry.row > entry.column ? 1 : -1;
  if (std::exchange(side_, side) == -side) {
    fail("a symmetric file lists one triangle only; if this one lists both, change its first line to \"general\"");
  }
  mirror_ = {entry.column, entry.row, symmetry_ == Symmetry::skew ? -entry.value : entry.value};
  return entry;
}

std::string matrix_market_column(std::span<const double> values) {
  return fmt::format("%%MatrixMarket matrix array real general\n{} 1\n{}\n", values.size(), fmt::join(values, "\n"));
}

}  // namespace joulecast
