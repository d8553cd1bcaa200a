// The levels of multigrid: where coarsening stops, and the shapes that stand for them where arithmetic is skipped.
#pragma once

#include <algorithm>
#include <vector>

#include "kernels/sparse/part.hpp"

namespace joulecast {

/// The sizes of two successive levels, over all ranks.
struct Coarsening {
  long fine_rows;
  long coarse_rows;

  [[nodiscard]] bool has_stalled() const { return 4 * coarse_rows > 3 * fine_rows; }

  /// Aggregates never span ranks, so the last levels are gathered on rank 0.
  [[nodiscard]] bool is_gathered(int ranks) const { return has_stalled() || coarse_rows <= std::max(512, 2 * ranks); }

  /// Of a level on rank 0.
  [[nodiscard]] bool is_coarsest() const { return has_stalled() || coarse_rows <= 64; }
};

struct Hierarchy {
  /// By level, then by rank. With multigrid, the last is the one that is gathered.
  std::vector<std::vector<Shape>> spread;
  std::vector<Shape> gathered{};   // on rank 0, from that one on
  std::vector<long> row_starts{};  // of each rank's part of it
  std::vector<long> entry_starts{};
};

}  // namespace joulecast
