// Matrix Market files of real numbers, read one entry at a time so that no copy of the whole matrix is needed.
#pragma once

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace joulecast {

/// Indices start at 0. Entries with the same indices are to be added.
struct MatrixEntry {
  int row;
  int column;
  double value;
};

/// Throws InputError, with file and line.
class MatrixMarketReader {
 public:
  /// Reads the header.
  explicit MatrixMarketReader(const std::filesystem::path& path);

  [[nodiscard]] int rows() const { return rows_; }
  [[nodiscard]] int columns() const { return columns_; }
  [[nodiscard]] bool is_symmetric() const { return symmetry_ == Symmetry::symmetric; }
  /// "file:line" of the line read last.
  [[nodiscard]] std::string place() const;

  /// The next entry, mirror images included; none at the end of the file.
  std::optional<MatrixEntry> next();

 private:
  enum class Symmetry : std::uint8_t { general, symmetric, skew };

  void read_banner();
  void read_size();
  /// Splits the next line into `words_`. False at the end of the file.
  bool read_line();
  bool read_data_line();
  MatrixEntry read_entry();
  [[nodiscard]] double number(std::string_view word) const;
  [[nodiscard]] long whole_number(std::string_view what, std::string_view word, long min, long max) const;
  [[noreturn]] void fail(std::string_view cause) const;

  std::string path_;
  std::ifstream file_;
  std::vector<char> line_;
  std::vector<std::string_view> words_;
  long line_number_ = 0;
  bool coordinate_ = false;
  bool pattern_ = false;
  Symmetry symmetry_ = Symmetry::general;
  int rows_ = 0;
  int columns_ = 0;
  long stored_ = 0;
  long read_ = 0;
  int array_row_ = 0;
  int array_column_ = 0;
  int side_ = 0;  // of the diagonal on which a symmetric file's entries lie; 0 until one is seen
  std::optional<MatrixEntry> mirror_;
};

/// The text of a file that holds `values` as one column.
std::string matrix_market_column(std::span<const double> values);

}  // namespace joulecast
