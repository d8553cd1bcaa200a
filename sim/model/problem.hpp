// What a kernel is asked to solve.
#pragma once

#include <compare>
#include <string>

#include "sim/model/tuning.hpp"
#include "sim/model/work.hpp"

namespace joulecast {

inline constexpr int max_ranks = 16384;
inline constexpr int max_order = 10'000'000;
inline constexpr int max_block = 4096;
inline constexpr int default_block = 64;

/// Rank r is at row r / columns and column r % columns.
struct Grid {
  int rows = 1;
  int columns = 1;

  [[nodiscard]] int ranks() const { return rows * columns; }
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

struct Problem {
  std::string kernel;
  Precision precision = Precision::double_precision;
  int n = 0;
  int block = default_block;
  Grid grid;
  Tuning tuning{};

  friend auto operator<=>(const Problem&, const Problem&) = default;
};

}  // namespace joulecast
