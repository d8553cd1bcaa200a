#include "kernels/ime_table.hpp"

#include <fmt/core.h>
#include <mpi.h>

#include <cmath>
#include <limits>
#include <utility>

#include "kernels/ime_update.hpp"

namespace joulecast {

Verdict Breakdown::explain(Verdict verdict) const {
  double first = 0;
  MPI_Allreduce(&code_, &first, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  if (verdict.failure.empty()) return verdict;
  const long level = static_cast<long>(first) / n_;
  const long row = n_ - 1 - static_cast<long>(first) % n_;
  if (first >= 0 && level == n_) {
    verdict.failure = fmt::format("IMe breakdown at the start: A({0},{0}) is zero", row + 1);
  } else if (first >= 0) {
    verdict.failure = fmt::format(
        "IMe breakdown at level {}, row {} (counted from 0): the principal minor of A on rows {} and {} to {} "
        "(counted from 1) is zero",
        level, row, row + 1, level + 1, n_);
  }
  verdict.failure += ". IMe does not pivot; reorder the system or use pdgesv";
  return verdict;
}

template <class Real>
ImeTable<Real>::ImeTable(Range rows, Range columns, Seam& seam, Breakdown& breakdown)
    : rows_(rows), columns_(columns), seam_(seam), breakdown_(breakdown) {}

template <class Real>
void ImeTable<Real>::load(std::vector<Real> values) {
  entries = std::move(values);
  pivot_row.resize(columns_.size);
  pivot_column.resize(rows_.size);
  h.resize(rows_.size);
}

template <class Real>
Range ImeTable<Real>::diagonal_above(int end) const {
  const int first = columns_.count_below(rows_.first);
  return {first, columns_.count_below(rows_.first + rows_.count_below(end)) - first};
}

template <class Real>
Work ImeTable<Real>::streaming(double flops, double words_moved, double active_rows) const {
  const Bytes word(sizeof(Real));
  return {WorkClass::streaming, precision_of<Real>, Flops(flops), word * words_moved,
          word * active_rows * columns_.size};
}

template <class Real>
void ImeTable<Real>::take_diagonal() {
  if (!seam_.computes()) return;
  for (const int j : diagonal_above(rows_.first + rows_.size).indices()) {
    const int i = columns_.global(j) - rows_.first;
    h[i] = std::exchange(entry(i, j), 1);
  }
}

template <class Real>
void ImeTable<Real>::start(int level) {
  const double count = 1.0 * rows_.size * columns_.size;
  seam_.run(streaming(count, 2 * count, rows_.size), [&] {
    for (int i = 0; i < rows_.size; ++i) {
      const Real diagonal = h[i];
      if (diagonal == 0) breakdown_.note(level, rows_.global(i));
      for (int j = 0; j < columns_.size; ++j) entry(i, j) /= diagonal;
    }
  });
}

template <class Real>
void ImeTable<Real>::take_pivots(int l) {
  if (!seam_.computes()) return;
  if (rows_.holds(l))
    std::copy_n(entries.begin() + long{l - rows_.first} * columns_.size, columns_.size, pivot_row.begin());
  if (!columns_.holds(l)) return;
  const int j = columns_.count_below(l);
  const int count = rows_.count_below(l + 1);
  for (int i = 0; i < count; ++i) pivot_column[i] = entry(i, j);
}

template <class Real>
void ImeTable<Real>::find_h(int l, const std::vector<Real>& row) {
  const int active = rows_.count_below(l);
  if (active == 0) return;
  seam_.run(streaming(3.0 * active, 3.0 * active, active), [&] {
    for (int i = 0; i < active; ++i) {
      const Real divisor = 1 - pivot_column[i] * row[i];
      if (std::abs(divisor) <= 4 * std::numeric_limits<Real>::epsilon()) breakdown_.note(l, rows_.global(i));
      h[i] = 1 / divisor;
    }
  });
}

template <class Real>
void ImeTable<Real>::substitute(int l, Real b_l, Range range, const std::vector<Real>& row, std::vector<Real>& b,
                                std::vector<Real>& x) {
  seam_.run(streaming(2.0 * range.size, 3.0 * range.size, rows_.count_below(l)), [&] {
    const int split = range.count_below(l);
    for (int j = 0; j < split; ++j) b[j] -= row[j] * b_l;
    for (int j = split; j < range.size; ++j) x[j] += row[j] * b_l;
  });
}

template <class Real>
void ImeTable<Real>::update(int l) {
  const int active = rows_.count_below(l);
  const Range diagonal = diagonal_above(l);
  // The two special entries of a row cost one flop each and g one more; h was counted where it was found.
  Work work = update_work(precision_of<Real>, active, columns_.size);
  work.flops -= Flops(3.0 * diagonal.size);
  seam_.run(work, [&] {
    // The general formula gives column l from a zero, and would spoil the diagonal, which is set aside.
    if (columns_.holds(l)) {
      const int j = columns_.count_below(l);
      for (int i = 0; i < active; ++i) entry(i, j) = 0;
    }
    const auto row_of = [&](int k) { return columns_.global(diagonal.first + k) - rows_.first; };
    diagonal_.resize(diagonal.size);
    for (int k = 0; k < diagonal.size; ++k) diagonal_[k] = entry(row_of(k), diagonal.first + k) * h[row_of(k)];
    inhibit(entries.data(), active, columns_.size, pivot_row.data(), pivot_column.data(), h.data());
    for (int k = 0; k < diagonal.size; ++k) entry(row_of(k), diagonal.first + k) = diagonal_[k];
  });
}

template class ImeTable<double>;
template class ImeTable<float>;

}  // namespace joulecast
