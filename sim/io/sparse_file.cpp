#include "sim/io/sparse_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <utility>

#include "kernels/kernel_list.hpp"
#include "sim/io/input_error.hpp"

namespace joulecast {
namespace {

/// Of the geometric mean of their diagonals, two mirror images may differ by so much: files round to 8 digits or so.
constexpr double asymmetry = 1e-7;

/// The entries' rows count from `first`. Those that come twice are added.
Csr<double> compressed(std::vector<MatrixEntry> entries, int first, int rows) {
  std::vector<int> ends(rows + 1);
  for (const MatrixEntry& entry : entries) ++ends[entry.row - first + 1];
  std::partial_sum(ends.begin(), ends.end(), ends.begin());
  std::vector<std::pair<int, double>> by_row(entries.size());
  for (const MatrixEntry& entry : std::exchange(entries, {}))
    by_row[ends[entry.row - first]++] = {entry.column, entry.value};
  Csr<double> matrix;
  matrix.reserve(rows, by_row.size());
  for (int row = 0, start = 0; row < rows; start = ends[row++]) {
    std::sort(by_row.begin() + start, by_row.begin() + ends[row]);
    for (int k = start; k < ends[row]; ++k) {
      if (k == start || by_row[k].first != by_row[k - 1].first) matrix.add(by_row[k].first, 0);
      matrix.values.back() += by_row[k].second;
    }
    matrix.end_row();
  }
  return matrix;
}

double value_at(const Csr<double>& matrix, int row, int column) {
  const auto end = matrix.columns.begin() + matrix.starts[row + 1];
  const auto found = std::lower_bound(matrix.columns.begin() + matrix.starts[row], end, column);
  return found != end && *found == column ? matrix.values[found - matrix.columns.begin()] : 0;
}

/// Names the line of an entry, or the size line if there is none.
[[noreturn]] void refuse(const Problem& problem, int row, int column, const std::string& cause) {
  MatrixMarketReader reader(problem.sparse.matrix);
  std::string place = reader.place();
  while (const auto entry = reader.next()) {
    if (entry->row == row && entry->column == column) place = reader.place();
  }
  throw InputError(place, fmt::format("{}; {} needs a symmetric positive definite matrix", cause, problem.kernel));
}

/// Sums of squares, and x, must neither overflow nor vanish.
void check_scale(const std::string& file, double largest, Precision precision) {
  const double limit = precision == Precision::double_precision ? 1e50 : 1e15;
  if (largest == 0 || (largest <= limit && largest >= 1 / limit)) return;
  throw InputError(
      file, fmt::format("its largest entry is {:g}; scale it to between {:g} and {:g}", largest, 1 / limit, limit));
}

void check_for_solver(const Problem& problem, const FileRows& file, const std::vector<double>& diagonal) {
  if (const auto bad = std::ranges::find_if(diagonal, [](double value) { return value <= 0; }); bad != diagonal.end()) {
    const auto row = static_cast<int>(bad - diagonal.begin());
    refuse(problem, row, row,
           fmt::format("the matrix is not positive definite: row {} has {} on its diagonal", row + 1, *bad));
  }
  for (int local = 0; local < file.transposed.rows(); ++local) {
    const int row = file.first + local;
    file.rows.for_row(local, [&](int column, double value) {
      const double mirror = value_at(file.transposed, local, column);
      if (std::abs(value - mirror) <= asymmetry * std::sqrt(diagonal[row]) * std::sqrt(diagonal[column])) return;
      refuse(problem, row, column,
             fmt::format("the matrix is not symmetric: entry ({0}, {1}) is {2}, and ({1}, {0}) is {3}", row + 1,
                         column + 1, value, mirror));
    });
  }
}

}  // namespace

int order_of(const MatrixMarketReader& matrix) {
  if (matrix.columns() == matrix.rows()) return matrix.rows();
  throw InputError(matrix.place(),
                   fmt::format("the matrix is {} by {}, and must be square", matrix.rows(), matrix.columns()));
}

std::optional<MatrixEntry> next_entry(MatrixMarketReader& reader, Precision precision) {
  const auto entry = reader.next();
  if (entry && precision == Precision::single_precision && std::abs(entry->value) > std::numeric_limits<float>::max()) {
    throw InputError(reader.place(), fmt::format("{} is too large for single precision; use double", entry->value));
  }
  return entry;
}

std::vector<double> read_right_hand_side(const std::string& file, int order, Precision precision) {
  std::vector<double> b(order, file.empty() ? 1 : 0);
  if (file.empty()) return b;
  MatrixMarketReader rhs(file);
  if (rhs.rows() != order || rhs.columns() != 1) {
    throw InputError(rhs.place(), fmt::format("b is {} by {}, and must be {} by 1", rhs.rows(), rhs.columns(), order));
  }
  while (const auto entry = next_entry(rhs, precision)) b[entry->row] += entry->value;
  return b;
}

std::shared_ptr<const FileRows> read_rows(const Problem& problem, const std::string& rhs_file, int rank, int ranks) {
  MatrixMarketReader reader(problem.sparse.matrix);
  const auto file = std::make_shared<FileRows>();
  file->order = order_of(reader);
  file->b = read_right_hand_side(rhs_file, file->order, problem.precision);
  const int first = file->first = first_row_of(rank, ranks, file->order);
  const int end = first_row_of(rank + 1, ranks, file->order);
  std::vector<MatrixEntry> entries;
  std::vector<MatrixEntry> mirrored;
  std::vector<double> diagonal(file->order);
  double largest = 0;
  while (const auto entry = next_entry(reader, problem.precision)) {
    const auto [row, column, value] = *entry;
    if (value == 0) continue;
    largest = std::max(largest, std::abs(value));
    if (row == column) diagonal[row] += value;
    if (row >= first && row < end) entries.push_back(*entry);
    if (column >= first && column < end && !reader.is_symmetric()) mirrored.push_back({column, row, value});
    if (std::max(entries.size(), mirrored.size()) > most_entries) {
      throw InputError(reader.place(),
                       fmt::format("one process may hold {} entries, and this is one more", most_entries));
    }
  }
  check_scale(problem.sparse.matrix, largest, problem.precision);
  check_scale(rhs_file, std::max(std::ranges::max(file->b), -std::ranges::min(file->b)), problem.precision);
  file->rows = compressed(std::move(entries), first, end - first);
  if (!reader.is_symmetric()) file->transposed = compressed(std::move(mirrored), first, end - first);
  if (kernel_named(problem.kernel).task == Task::sparse_solve) check_for_solver(problem, *file, diagonal);
  return file;
}

}  // namespace joulecast
