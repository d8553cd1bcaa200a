#include "kernels/pdgesv_skeleton.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numeric>

#include "kernels/pblas_skeleton.hpp"
#include "kernels/system.hpp"

namespace joulecast {
namespace {

enum PhaseName : std::uint8_t { factor_phase, reorder_phase, forward_phase, backward_phase };

/// In a wide grid, the next panels are factored while one is still on its way round the grid rows.
bool is_wide(Grid grid) { return grid.rows == 1 || grid.columns > 3 * grid.rows; }

/// Indices from `first` to before `end`.
struct Span {
  int first;
  int end;

  [[nodiscard]] int size() const { return std::max(0, end - first); }
  [[nodiscard]] Span within(Span other) const { return {std::max(first, other.first), std::min(end, other.end)}; }
};

class PdgesvSkeleton : public Steps, PblasSkeleton {
 public:
  using PblasSkeleton::PblasSkeleton;

  void step(int phase, long index) override {
    const Span block =
        block_of(static_cast<int>(phase == backward_phase ? (n - 1) / rows.block - index : index) * rows.block);
    if (phase == factor_phase) {
      factor(block);
    } else if (phase == reorder_phase) {
      broadcast(grid_column, rows.owner(block.first), integers(block.size()), Topology::tree);
      swap_rows(block, columns.me == 0 ? 1 : 0);
    } else {
      substitute(block, phase == forward_phase);
    }
    finish_sends();
  }

  /// A turn without its panel, which holds all columns up alike.
  void warm_up(int phase, long index) override {
    if (phase != factor_phase || is_wide({rows.parts, columns.parts})) {
      step(phase, index);
      return;
    }
    const Span block = block_of(static_cast<int>(index) * rows.block);
    broadcast(grid_row, columns.owner(block.first), integers(block.size()), Topology::split_ring);
    swap_rows_evenly(block, columns.count_below(block.first) + columns.count(block.end, n));
    update(block);
    finish_sends();
  }

 private:
  [[nodiscard]] int rows_in(Span span) const { return span.size() > 0 ? rows.count(span.first, span.end) : 0; }

  /// One turn of PxGETRF.
  void factor(Span block) {
    const int panel_column = columns.owner(block.first);
    if (columns.me == panel_column) {
      repeat(block.size(), rows.holds(block.first), [&](int column) { eliminate(block.first + column, block); });
    }
    broadcast(grid_row, panel_column, integers(block.size()), Topology::split_ring);
    const int left = columns.count_below(block.first);
    const int right = columns.count(block.end, n);
    swap_rows(block, left > 0 ? left : right);
    if (left > 0) swap_rows_evenly(block, right);  // the first round has left each partner waiting
    if (block.end < n) update(block);
  }

  /// PxTRSM on the block's rows, then PxGEMM on the rest of the matrix.
  void update(Span block) {
    const bool rings = block.size() > pblas_width && n - block.end > pblas_width;
    if (rows.holds(block.first)) {
      if (triangle_moves(block.size(), n - block.end)) {
        solve_by_moving_triangle(block, rings ? Topology::increasing_ring : Topology::split_ring);
      } else {
        solve_by_moving_columns(block);
      }
    }
    const int trailing_rows = rows.count(block.end, n);
    const int trailing_columns = columns.count(block.end, n);
    spread(grid_row, columns, columns.owner(block.first), block.end, n, words(long{trailing_rows} * block.size()),
           Topology::split_ring);
    spread(grid_column, rows, rows.owner(block.first), block.end, n, words(long{trailing_columns} * block.size()),
           rings ? Topology::increasing_ring : Topology::tree);
    gemm(trailing_rows, trailing_columns, block.size());
  }

  /// One column of PxGETF2.
  void eliminate(int j, Span block) {
    if (const int candidates = rows.count(j, n); candidates > 0) work(blas.iamax(candidates));
    for (int gap = 1; gap < grid_column.size; gap *= 2) {
      if ((grid_column.me & gap) != 0) {
        send(grid_column, grid_column.me - gap, words(2));
        break;
      }
      if (grid_column.me + gap < grid_column.size) receive(grid_column, grid_column.me + gap, words(2));
    }
    broadcast(grid_column, 0, words(2), Topology::tree);
    swap(rows.owner(j), rows.owner(scripted_pivot(j, n)), block.size());

    const int below = rows.count(j + 1, n);
    const int right = block.end - j - 1;
    if (below > 0) work(blas.scal(below));
    if (right == 0) return;
    spread(grid_column, rows, rows.owner(j), j + 1, n, words(right), Topology::tree);
    if (below > 0) work(blas.ger(below, right));
  }

  /// PxSWAP of `width` local entries between two grid rows.
  void swap(int one, int other, int width) {
    if (rows.me != one && rows.me != other) return;
    if (one == other) {
      work(blas.swap(width));
      return;
    }
    exchange(grid_column, one + other - rows.me, words(width));
  }

  void swap_with_pivot(int j, Span block, int width) {
    if (const int pivot = scripted_pivot(j, n); pivot != j) swap(rows.owner(block.first), rows.owner(pivot), width);
  }

  /// PxLASWP: a block's interchanges, one after another.
  void swap_rows(Span block, int width) {
    for (int j = block.first; j < block.end && width > 0; ++j) swap_with_pivot(j, block, width);
  }

  /// The same where no partner can be late, so that the top row sets an even pace.
  void swap_rows_evenly(Span block, int width) {
    if (width == 0) return;
    repeat(block.size(), rows.holds(block.first), [&](int row) { swap_with_pivot(block.first + row, block, width); });
  }

  /// PxTRSM's estimate of which is cheaper to send: a triangle of one block, or the columns that it solves for.
  [[nodiscard]] bool triangle_moves(int order, int width) const {
    const double block = rows.block;
    const double columns_each = std::ceil(std::ceil(width / block) / columns.parts) * block;
    const double triangle = order * ((columns.parts > 1 ? block / 2 : 0) + (rows.parts > 1 ? columns_each : 0));
    return triangle <= 2 * width * ((rows.parts > 1 ? block : 0) + (columns.parts > 1 ? 1 : 0));
  }

  void solve_by_moving_triangle(Span block, Topology topology) {
    const int width = columns.count(block.end, n);
    for (int left = block.size(); left > 0; left -= pblas_width) {
      const int piece = std::min(left, pblas_width);
      spread(grid_row, columns, columns.owner(block.first), block.end, n, words(long{left} * piece), topology);
      if (width > 0) work(blas.trsm(piece, width, true));
      gemm(left - piece, width, piece);
    }
  }

  void solve_by_moving_columns(Span block) {
    const int solver = columns.owner(block.first);
    for (int turn = 1; turn <= columns.parts; ++turn) {
      const int holder = (solver + turn) % columns.parts;
      if (columns.me != solver && columns.me != holder) continue;
      const int width = columns.at(holder).count(block.end, n);
      const int even_piece = width / ((width - 1) / pblas_width + 1);
      for (int left = width; left > 0; left -= even_piece) {
        const int piece = std::min(left, even_piece);
        transfer(grid_row, holder, solver, words(long{piece} * block.size()));
        if (columns.me == solver) {
          work(blas.trsm(block.size(), piece, true));
          work(blas.copy(1.0 * block.size() * piece));
        }
        transfer(grid_row, solver, holder, words(long{piece} * block.size()));
        if (columns.me == holder && holder != solver) work(blas.copy(1.0 * block.size() * piece));
      }
    }
  }

  /// The `size` indices that come after `span` in the order of a substitution, and those before it.
  static Span after(Span span, int size, bool forward) {
    return forward ? Span{span.end, span.end + size} : Span{span.first - size, span.first};
  }
  static Span before(Span span, int size, bool forward) { return after(span, size, !forward); }
  static int head(Span span, bool forward) { return forward ? span.first : span.end - 1; }

  /// PxTRSM with one right-hand side, for one block. The library goes through the triangle in long stretches; each
  /// grid column keeps its own partial sums, which are added up where a stretch ends.
  void substitute(Span block, bool forward) {
    const Span all{0, n};
    const int start = columns.owner(head(all, forward));
    const Payload vector = words(rows_in(all));
    if (head(block, forward) == head(all, forward)) transfer(grid_row, 0, start, vector);
    const int length = 2 * pblas_width * std::lcm(rows.parts, columns.parts);
    for (Span left = block; left.size() > 0;) {
      const int first = head(left, forward) / length * length;
      const Span stretch = Span{first, first + length}.within(all);
      const Span part = left.within(stretch);
      solve_part(part, stretch, forward);
      if (head(part, !forward) == head(stretch, !forward)) finish_stretch(stretch, length, forward);
      left = after(part, n, forward).within(block);
    }
    if (head(block, !forward) == head(all, !forward) && columns.spans(0, n)) sum_to(grid_row, 0, vector);
  }

  /// One turn of PB_Cptrsm. The previous block's column first updates the rows that are needed soonest, and hands them
  /// on.
  void solve_part(Span part, Span stretch, bool forward) {
    const int column = columns.owner(part.first);
    const Span previous = before(part, rows.block, forward).within(stretch);
    const int previous_size = previous.size() == 0 ? 0 : previous.within(block_of(head(previous, !forward))).size();
    const int previous_column = previous_size > 0 ? columns.owner(head(previous, !forward)) : -1;
    if (columns.me != column && columns.me != previous_column) return;

    const int soon = rows_in(after(previous, std::max(1, columns.parts - 1) * rows.block, forward).within(stretch));
    if (previous_size > 0 && soon > 0) {
      if (columns.me == previous_column) gemm(soon, 1, previous_size);
      transfer(grid_row, previous_column, column, words(soon));
      if (columns.me != previous_column) work(blas.axpy(soon));
    }
    if (columns.me == column) {
      if (rows.holds(part.first)) work(blas.trsm(part.size(), 1, forward));
      if (rows.spans(0, n)) {
        broadcast(grid_column, rows.owner(part.first), words(part.size()),
                  forward ? Topology::increasing_ring : Topology::decreasing_ring);
      }
    }
    if (columns.me == previous_column)
      gemm(rows_in(after(previous, n, forward).within(stretch)) - soon, 1, previous_size);
  }

  void finish_stretch(Span stretch, int length, bool forward) {
    const Span rest = after(stretch, n, forward).within({0, n});
    if (rest.size() == 0) return;
    const int width = columns.count(stretch.first, stretch.end);
    const int next = columns.spans(0, n) ? rows_in(after(stretch, length, forward).within(rest)) : 0;
    gemm(next, 1, width);
    sum_to(grid_row, columns.owner(head(rest, forward)), words(next));
    gemm(rows_in(rest) - next, 1, width);
  }

  [[nodiscard]] Span block_of(int index) const {
    const int first = index / rows.block * rows.block;
    return {first, std::min(n, first + rows.block)};
  }
};

}  // namespace

std::vector<Phase> pdgesv_phases(const Problem& problem) {
  const long blocks = (problem.n - 1) / problem.block + 1;
  const int period = problem.grid.rows;
  return {{blocks, is_wide(problem.grid) ? trees_settle : 0, period},
          {blocks, 0, period},
          {blocks, trees_settle},
          {blocks, trees_settle}};
}

std::unique_ptr<Steps> make_pdgesv_skeleton(const Problem& problem, Seam& seam, Messenger& messenger) {
  return std::make_unique<PdgesvSkeleton>(problem, seam, messenger);
}

}  // namespace joulecast
