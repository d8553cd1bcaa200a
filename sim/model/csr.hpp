// A sparse matrix in compressed rows, with 32-bit indices.
#pragma once

#include <cstddef>
#include <vector>

namespace joulecast {

/// Of one matrix.
inline constexpr long most_entries = 2'000'000'000;

template <class Real>
struct Csr {
  std::vector<int> starts{0};
  std::vector<int> columns;
  std::vector<Real> values;

  [[nodiscard]] int rows() const { return static_cast<int>(starts.size()) - 1; }
  [[nodiscard]] int entries() const { return static_cast<int>(columns.size()); }

  void reserve(std::size_t row_count, std::size_t entry_count) {
    starts.reserve(row_count + 1);
    columns.reserve(entry_count);
    values.reserve(entry_count);
  }

  /// To the row that is being built.
  void add(int column, Real value) {
    columns.push_back(column);
    values.push_back(value);
  }
  void end_row() { starts.push_back(entries()); }

  /// Calls `visit` with the column and the value of each entry.
  template <class Visit>
  void for_row(int row, const Visit& visit) const {
    for (int k = starts[row]; k < starts[row + 1]; ++k) visit(columns[k], values[k]);
  }
};

/// Some consecutive rows of a system from a file. Columns count through the whole matrix, and are in order.
struct FileRows {
  int order = 0;
  int first = 0;
  Csr<double> rows;
  Csr<double> transposed;  // the same rows of the transpose; none if the matrix is known to be symmetric
  std::vector<double> b;   // all of it
};

/// Where the rows of a rank start, if each of `ranks` has about as many.
constexpr int first_row_of(int rank, int ranks, int order) { return static_cast<int>(long{order} * rank / ranks); }

}  // namespace joulecast
