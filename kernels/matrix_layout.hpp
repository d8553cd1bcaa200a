// An n by n matrix in ScaLAPACK's layout: square blocks, dealt out over the process grid from its first rank.
#pragma once

#include "kernels/block_cyclic.hpp"
#include "kernels/system.hpp"
#include "sim/model/problem.hpp"

namespace joulecast {

/// As one rank sees it.
struct MatrixLayout {
  MatrixLayout(const Problem& problem, int rank)
      : rows{problem.block, problem.grid.rows, rank / problem.grid.columns},
        columns{problem.block, problem.grid.columns, rank % problem.grid.columns},
        n(problem.n),
        height(rows.count_below(n)),
        width(columns.count_below(n)) {}

  [[nodiscard]] Share share() const { return {rows.indices(n), columns.indices(n)}; }
  [[nodiscard]] int blocks() const { return (n - 1) / rows.block + 1; }
  /// The indices in a block; only the last has fewer.
  [[nodiscard]] int size_of(int block) const { return std::min(rows.block, n - block * rows.block); }

  BlockCyclic rows;
  BlockCyclic columns;
  int n;
  int height;  // of the rank's share; the first rank's is the largest
  int width;
};

/// Throws Refusal if the rows or the columns of one block are more than a rank can send.
void require_sendable_panels(const Problem& problem);

/// The memory of the rank with the largest share, for so many matrices, and so many panels of rows and of columns.
Bytes block_cyclic_memory(const Problem& problem, int matrices, int panels = 1);

}  // namespace joulecast
