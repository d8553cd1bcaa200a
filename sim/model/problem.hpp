// What a kernel is asked to solve.
#pragma once

#include <compare>
#include <string>

#include "sim/model/sparse_options.hpp"
#include "sim/model/tuning.hpp"
#include "sim/model/work.hpp"

namespace joulecast {

inline constexpr int max_ranks = 16384;
inline constexpr int max_order = 10'000'000;
inline constexpr int max_block = 4096;
inline constexpr int default_block = 64;

/// Rank r is at row r / columns and column r % columns. Only sparse kernels have layers, which count fastest.
struct Grid {
  int rows = 1;
  int columns = 1;
  int layers = 1;

  [[nodiscard]] int ranks() const { return rows * columns * layers; }
  friend auto operator<=>(const Grid&, const Grid&) = default;
};

/// The grid nearest to a square, with no more rows than columns.
constexpr Grid squarest_grid(int ranks) {
  int rows = 1;
  for (int divisor = 2; divisor * divisor <= ranks; ++divisor) {
    if (ranks % divisor == 0) rows = divisor;
  }
  return {rows, ranks / rows};
}

/// The grid nearest to a cube, whose sides do not fall.
constexpr Grid cubest_grid(int ranks) {
  Grid best{1, 1, ranks};
  for (int rows = 1; rows * rows * rows <= ranks; ++rows) {
    if (ranks % rows != 0) continue;
    const Grid rest = squarest_grid(ranks / rows);
    if (rows <= rest.rows && rows + rest.rows + rest.columns < best.rows + best.columns + best.layers)
      best = {rows, rest.rows, rest.columns};
  }
  return best;
}

struct Problem {
  std::string kernel;
  Precision precision = Precision::double_precision;
  int n = 0;  // the order, or the points on a side of a Poisson cube
  int block = default_block;
  Grid grid;
  Tuning tuning{};
  SparseOptions sparse{};
  int n_per_rank = 0;  // under weak scaling, the n from which this one has grown with its ranks

  friend auto operator<=>(const Problem&, const Problem&) = default;
};

}  // namespace joulecast
