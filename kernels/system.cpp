#include "kernels/system.hpp"

#include <fmt/core.h>
#include <mpi.h>

#include <cmath>
#include <limits>
#include <numeric>
#include <utility>

namespace joulecast {
namespace {

double random_entry(std::uint64_t row, std::uint64_t column) {
  return static_cast<double>(scramble(((row + 1) << 32U) + column) >> 11U) * 0x1p-53 - 0.5;
}

void sum_over_ranks(std::vector<double>& values) {
  const std::vector<double> own = values;
  MPI_Allreduce(own.data(), values.data(), static_cast<int>(own.size()), MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
}

/// The infinity norm; not a number if any entry is not.
double norm(const std::vector<double>& values) {
  double largest = 0;
  for (const double value : values) {
    if (std::isnan(value)) return value;
    largest = std::max(largest, std::abs(value));
  }
  return largest;
}

struct Product {
  std::vector<double> vector;
  double matrix_norm;
};

Product multiply(const ColumnSource& matrix, const Share& share, const std::vector<double>& x) {
  std::vector<double> product(x.size());
  std::vector<double> row_sums(x.size());
  std::vector<double> column(share.rows.size());
  for (std::size_t j = 0; j < share.columns.size(); ++j) {
    matrix(j, column);
    for (std::size_t i = 0; i < column.size(); ++i) {
      product[share.rows[i]] += column[i] * x[share.columns[j]];
      row_sums[share.rows[i]] += std::abs(column[i]);
    }
  }
  sum_over_ranks(product);
  sum_over_ranks(row_sums);
  return {std::move(product), norm(row_sums)};
}

Verdict judge(std::vector<double> got, const std::vector<double>& expected, double scale, Precision precision) {
  const double epsilon = precision == Precision::double_precision ? 0x1p-53 : 0x1p-24;
  for (std::size_t i = 0; i < got.size(); ++i) got[i] -= expected[i];
  const double error = norm(got);
  Verdict verdict;
  verdict.residual = error == 0 ? 0 : error / (epsilon * scale);
  if (!std::isfinite(verdict.residual)) {
    verdict.failure = "the answer overflowed or is not a number";
  } else if (verdict.residual >= residual_limit) {
    verdict.failure =
        fmt::format("the scaled residual is {:.3g}, and must be below {}", verdict.residual, residual_limit);
  }
  return verdict;
}

}  // namespace

void GeneratedSystem::load(const Share& share) {
  share_ = share;
  if (!share.for_pivoting) return;
  std::vector<int> row_at(n_);
  std::ranges::iota(row_at, 0);
  for (int j = 0; j < n_; ++j) std::swap(row_at[j], row_at[scripted_pivot(j, n_)]);
  std::vector<int> pivots_in(n_);
  for (int j = 0; j < n_; ++j) pivots_in[row_at[j]] = j;
  for (int& row : share_.rows) row = pivots_in[row];
}

void GeneratedSystem::column(std::size_t local_column, std::span<double> out) const {
  const int column = share_.columns[local_column];
  const double diagonal = std::sqrt(n_) + 4;
  for (std::size_t i = 0; i < out.size(); ++i) {
    out[i] = random_entry(share_.rows[i], column) + (share_.rows[i] == column ? diagonal : 0);
  }
}

std::vector<double> GeneratedSystem::right_hand_side() const {
  std::vector<double> b(n_);
  for (int i = 0; i < n_; ++i) b[i] = random_entry(i, n_);
  return b;
}

Verdict check_solution(const System& system, const Share& share, std::vector<double> x, Precision precision) {
  sum_over_ranks(x);
  const std::vector<double> b = system.right_hand_side();
  Product ax = multiply(std::bind_front(&System::column, &system), share, x);
  const double scale = static_cast<double>(x.size()) * (ax.matrix_norm * norm(x) + norm(b));
  Verdict verdict = judge(std::move(ax.vector), b, scale, precision);
  verdict.solution = std::move(x);
  return verdict;
}

Verdict check_square(const System& system, const Share& share, const ColumnSource& c, Precision precision) {
  const ColumnSource a = std::bind_front(&System::column, &system);
  const std::vector<double> b = system.right_hand_side();
  const Product aab = multiply(a, share, multiply(a, share, b).vector);
  const double scale = std::sqrt(static_cast<double>(b.size())) * aab.matrix_norm * aab.matrix_norm * norm(b);
  return judge(multiply(c, share, b).vector, aab.vector, scale, precision);
}

}  // namespace joulecast
