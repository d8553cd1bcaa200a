// The linear system that a kernel solves, as one rank sees it, and the checks on the answer.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "kernels/kernel.hpp"
#include "sim/model/work.hpp"

namespace joulecast {

/// The rows and columns of A that a rank holds, each in increasing order.
struct Share {
  std::vector<int> rows;
  std::vector<int> columns;
  bool for_pivoting = false;  // asks a generated system to shuffle its rows
};

/// Writes column `local_column` of a share, whose rows are as many as `out` is long.
using ColumnSource = std::function<void(std::size_t local_column, std::span<double> out)>;

class System {
 public:
  virtual ~System() = default;

  /// Collective, once. Afterwards column() gives this rank's share.
  virtual void load(const Share& share) = 0;
  virtual void column(std::size_t local_column, std::span<double> out) const = 0;
  /// What all ranks together hold of A after load().
  [[nodiscard]] virtual Bytes kept_memory() const { return {}; }
  /// All of b.
  [[nodiscard]] virtual std::vector<double> right_hand_side() const = 0;
};

/// Entries drawn evenly from -0.5 to 0.5, plus sqrt(n) + 4 on the diagonal. That makes the symmetric part positive
/// definite, so that IMe cannot break down. For pivoting, the rows are reordered so that partial pivoting picks
/// scripted_pivot() in every column; a run that skips arithmetic can then send the very messages of one that does it.
class GeneratedSystem : public System {
 public:
  explicit GeneratedSystem(int n) : n_(n) {}

  void load(const Share& share) override;
  void column(std::size_t local_column, std::span<double> out) const override;
  [[nodiscard]] std::vector<double> right_hand_side() const override;

 private:
  int n_;
  Share share_;  // its rows as they are before the shuffle
};

/// SplitMix64's finaliser.
constexpr std::uint64_t scramble(std::uint64_t x) {
  x += 0x9e3779b97f4a7c15U;
  x = (x ^ (x >> 30U)) * 0xbf58476d1ce4e5b9U;
  x = (x ^ (x >> 27U)) * 0x94d049bb133111ebU;
  return x ^ (x >> 31U);
}

/// The row, from `column` to n - 1, that is swapped with row `column`: any of them alike, as in a random matrix.
constexpr int scripted_pivot(int column, int n) {
  return column + static_cast<int>(((scramble(column) >> 32U) * static_cast<std::uint64_t>(n - column)) >> 32U);
}

/// Loads the share and returns it column by column, after the entries that `matrix` already has.
template <class Real>
std::vector<Real> load_share(System& system, const Share& share, std::vector<Real> matrix = {}) {
  system.load(share);
  matrix.reserve(matrix.size() + share.rows.size() * share.columns.size());
  std::vector<double> column(share.rows.size());
  for (std::size_t j = 0; j < share.columns.size(); ++j) {
    system.column(j, column);
    matrix.append_range(column);
  }
  return matrix;
}

/// A scaled residual passes below this, as in HPL.
inline constexpr double residual_limit = 16;

/// Collective: |Ax - b| / (eps n (|A| |x| + |b|)) in the infinity norm. Each rank gives its part of x, and zero
/// elsewhere.
Verdict check_solution(const System& system, const Share& share, std::vector<double> x, Precision precision);

/// Collective: |Cb - A(Ab)| / (eps sqrt(n) |A|^2 |b|), for a C that should be A times A and is shared out like it.
Verdict check_square(const System& system, const Share& share, const ColumnSource& c, Precision precision);

}  // namespace joulecast
