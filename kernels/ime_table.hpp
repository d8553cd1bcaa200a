// The arithmetic of the Inhibition Method in its compact form, on any rank's part of the table.
//
// The table starts as C[i][i] = 1 / A[i][i] and C[i][j] = A[j][i] / A[i][i]. Then, for l = n - 1 down to 0, with r the
// row l of C:
//
//   x[j] += r[j] b[l] for j >= l;   b[i] -= r[i] b[l] for i < l
//   for each i < l:  h = 1 / (1 - C[i][l] r[i]),  g = C[i][l] h
//                    C[i][i] *= h;   C[i][l] = -r[l] g;   C[i][j] = C[i][j] h - r[j] g elsewhere
//
// That is 3 n^2 (n + 1) / 2 flops. A level reads and writes all l rows, so the method is bound by memory. There is no
// pivoting: it breaks down where a divisor is zero.
#pragma once

#include <algorithm>
#include <vector>

#include "kernels/kernel.hpp"
#include "kernels/seam.hpp"

namespace joulecast {

/// Indices at equal distances.
struct Range {
  int first = 0;
  int size = 0;
  int stride = 1;

  /// One of so many runs of consecutive indices below n, whose sizes differ by one at most.
  static Range run(int n, int parts, int part) {
    const auto start = [&](int which) { return static_cast<int>(long{n} * which / parts); };
    return {start(part), start(part + 1) - start(part)};
  }
  /// Those that remain as `part` when divided by `parts`.
  static Range dealt(int n, int parts, int part) { return {part, (n + parts - 1 - part) / parts, parts}; }

  [[nodiscard]] int count_below(int index) const { return std::clamp((index - first + stride - 1) / stride, 0, size); }
  [[nodiscard]] bool holds(int index) const { return count_below(index + 1) > count_below(index); }
  [[nodiscard]] int global(int local) const { return first + local * stride; }
  [[nodiscard]] std::vector<int> indices() const {
    std::vector<int> all(size);
    for (int local = 0; local < size; ++local) all[local] = global(local);
    return all;
  }
};

/// The first divisor that a rank has seen lost in rounding.
class Breakdown {
 public:
  explicit Breakdown(int n) : n_(n) {}

  /// Level n is the start.
  void note(int level, int row) { code_ = std::max(code_, static_cast<double>(long{level} * n_ + (n_ - 1 - row))); }

  /// Collective. Adds the first one of all ranks to a failure.
  [[nodiscard]] Verdict explain(Verdict verdict) const;

 private:
  int n_;
  double code_ = -1;  // the largest is the earliest
};

/// Each function states its work, and does it where the seam computes; elsewhere all vectors are empty.
template <class Real>
class ImeTable {
 public:
  /// `rows` are consecutive. Keeps references to `seam` and `breakdown`.
  ImeTable(Range rows, Range columns, Seam& seam, Breakdown& breakdown);

  /// Takes A's entries, column by column: the table is A transposed, so those are its rows.
  void load(std::vector<Real> values);

  /// Puts the entries of A's diagonal that are here into `h`.
  void take_diagonal();
  /// Divides each row by its entry of `h`. The levels below `level` are still to come.
  void start(int level);

  /// Fill `pivot_row`, and `pivot_column` down to the diagonal, on the ranks that hold them.
  void take_pivots(int l);
  /// `row` is row l in the columns that have the indices of this rank's rows.
  void find_h(int l, const std::vector<Real>& row);
  /// For the entries of b and x whose indices are `range`, as are those of `row`.
  void substitute(int l, Real b_l, Range range, const std::vector<Real>& row, std::vector<Real>& b,
                  std::vector<Real>& x);
  void update(int l);

  std::vector<Real> entries;       // row by row
  std::vector<Real> pivot_row;     // by column
  std::vector<Real> pivot_column;  // by row
  std::vector<Real> h;             // likewise

 private:
  Real& entry(int local_row, int local_column) { return entries[long{local_row} * columns_.size + local_column]; }
  /// The local columns whose entry on the diagonal is here, and above row `end`.
  [[nodiscard]] Range diagonal_above(int end) const;
  [[nodiscard]] Work streaming(double flops, double words_moved, double active_rows) const;

  Range rows_;
  Range columns_;
  Seam& seam_;
  Breakdown& breakdown_;
  std::vector<Real> diagonal_;
};

}  // namespace joulecast
