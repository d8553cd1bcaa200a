// The Inhibition Method with its levels blocked into matrix products, on ScaLAPACK's layout. This is NOT the published
// algorithm, which ime.cpp and ime_columns.cpp follow: it reaches the same final rows by about n^3 flops instead of
// 3 n^3 / 2, and passes over the table once for each block instead of once for each level.
//
// The table C of ime_table.hpp starts as A transposed, and a row is scaled only when its block's turn comes. For each
// block B of levels, from the last, with R the rows above it:
//
//   1. Run IMe on C[B,B] alone. Call U its upper triangle, and L its lower one with ones on the diagonal.
//   2. The final rows P are U C[B,:], but U in the columns of B.
//   3. W = C[R,B] inverse(L)
//   4. C[R,B] = 0, and then C[R,:] -= W P
//
// b is one more row above the others, which ends as -x. A's columns are the table's rows, so the BLAS sees every matrix
// here transposed: a grid column holds the rows of a block, and sends them along the grid rows.
#include <algorithm>
#include <cstdint>
#include <utility>

#include "kernels/blas.hpp"
#include "kernels/blas_work.hpp"
#include "kernels/broadcasts.hpp"
#include "kernels/ime_table.hpp"
#include "kernels/matrix_layout.hpp"

namespace joulecast {
namespace {

enum Tag : std::uint8_t { down_tag, across_tag, pivots_tag, weights_tag };

template <class Real>
class ImeBlockedRank : public Steps, public Solver {
 public:
  ImeBlockedRank(const Problem& problem, Seam& seam, Messenger& messenger, System* system = nullptr)
      : seam_(seam),
        messenger_(messenger),
        system_(system),
        layout_(problem, messenger.rank()),
        grid_row_(Line::row_of(problem.grid, messenger.rank())),
        grid_column_(Line::column_of(problem.grid, messenger.rank())),
        b_rows_(grid_row_.me == 0 ? 1 : 0),
        breakdown_(problem.n) {
    if (system == nullptr || !seam.computes()) return;
    Blas<Real>::load();
    const Share share = layout_.share();
    const std::vector<double> b = system->right_hand_side();
    std::vector<Real> b_row(b_rows_ * layout_.height);
    for (std::size_t i = 0; i < b_row.size(); ++i) b_row[i] = static_cast<Real>(b[share.rows[i]]);
    table_ = load_share<Real>(*system, share, std::move(b_row));
    const long most = layout_.size_of(0);
    triangles_.resize(most * most);
    pivots_.resize(most * layout_.height);
    weights_.resize(most * (b_rows_ + layout_.width));
  }

  void step(int /*phase*/, long index) override {
    const int number = layout_.blocks() - 1 - static_cast<int>(index);
    const int first = number * layout_.rows.block;
    const Block block{first, layout_.size_of(number), layout_.rows.count_below(first),
                      b_rows_ + layout_.columns.count_below(first)};
    const int row_root = layout_.columns.owner(first);
    const int column_root = layout_.rows.owner(first);
    const bool has_pivots = grid_row_.me == row_root;
    const bool has_weights = grid_column_.me == column_root;

    if (has_pivots && has_weights) find_triangles(block);
    const long square = long{block.size} * block.size;
    broadcast_together(messenger_, {{grid_column_, column_root, words(triangles_, has_pivots ? square : 0), down_tag},
                                    {grid_row_, row_root, words(triangles_, has_weights ? square : 0), across_tag}});
    if (has_pivots && layout_.height > 0) find_pivots(block, has_weights);
    if (has_weights && block.above > 0) find_weights(block);
    broadcast_together(messenger_,
                       {{grid_row_, row_root, words(pivots_, long{block.size} * layout_.height), pivots_tag},
                        {grid_column_, column_root, words(weights_, long{block.size} * block.above), weights_tag}});
    messenger_.finish_sends();
    if (layout_.height == 0 || block.above == 0) return;
    seam_.run(work_.gemm(layout_.height, block.above, block.size), [&] {
      Blas<Real>::gemm(layout_.height, block.above, block.size, -1, {pivots_.data(), layout_.height},
                       {weights_.data(), block.size}, 1, {table_.data(), layout_.height});
    });
  }

  void solve() override {
    for (int index = 0; index < layout_.blocks(); ++index) step(0, index);
  }

  Verdict check() override {
    const Share share = layout_.share();
    std::vector<double> x(layout_.n);
    for (int i = 0; i < b_rows_ * layout_.height; ++i) x[share.rows[i]] = -table_[i];
    return breakdown_.explain(check_solution(*system_, share, std::move(x), precision_of<Real>));
  }

 private:
  struct Block {
    int first;
    int size;
    int left;   // this rank's entries of a row that come before it
    int above;  // this rank's rows that do
  };

  Real* row(int local) { return table_.data() + long{local} * layout_.height; }

  void find_triangles(const Block& block) {
    const Range indices{block.first, block.size};
    ImeTable<Real> alone(indices, indices, seam_, breakdown_);
    if (seam_.computes()) {
      for (int i = 0; i < block.size; ++i)
        std::copy_n(row(block.above + i) + block.left, block.size, &triangles_[i * block.size]);
      alone.load(std::move(triangles_));
    }
    const int end = block.first + block.size;
    alone.take_diagonal();
    alone.start(end);
    for (int l = end - 1; l > block.first; --l) {
      alone.take_pivots(l);
      alone.find_h(l, alone.pivot_row);
      alone.update(l);
    }
    triangles_ = std::move(alone.entries);
  }

  void find_pivots(const Block& block, bool has_diagonal) {
    seam_.run(work_.trsm(block.size, layout_.height, false), [&] {
      std::copy_n(row(block.above), long{block.size} * layout_.height, pivots_.begin());
      Blas<Real>::multiply_by_lower(layout_.height, block.size, {triangles_.data(), block.size},
                                    {pivots_.data(), layout_.height});
      for (int i = 0; has_diagonal && i < block.size; ++i) {
        Real* const out = &pivots_[long{i} * layout_.height + block.left];
        std::copy_n(&triangles_[i * block.size], block.size, out);
        std::fill_n(out, i, 0);
      }
    });
  }

  void find_weights(const Block& block) {
    seam_.run(work_.trsm(block.size, block.above, true), [&] {
      for (int i = 0; i < block.above; ++i) {
        std::copy_n(row(i) + block.left, block.size, &weights_[long{i} * block.size]);
        std::fill_n(row(i) + block.left, block.size, 0);
      }
      Blas<Real>::divide_by_unit_upper(block.size, block.above, {triangles_.data(), block.size},
                                       {weights_.data(), block.size});
    });
  }

  Seam& seam_;
  Messenger& messenger_;
  System* system_;
  MatrixLayout layout_;
  Line grid_row_;
  Line grid_column_;
  int b_rows_;  // 1 in the grid column that holds b
  Breakdown breakdown_;
  BlasWork work_{precision_of<Real>};
  std::vector<Real> table_;
  std::vector<Real> triangles_;
  std::vector<Real> pivots_;
  std::vector<Real> weights_;
};

}  // namespace

std::unique_ptr<Kernel> make_ime_blocked(const Problem& problem, const Site& /*site*/) {
  require_sendable_panels(problem);
  const MatrixLayout largest(problem, 0);
  const double triangles = 1.0 * largest.size_of(0) * largest.size_of(0);
  return std::make_unique<KernelOf<ImeBlockedRank>>(
      problem,
      Kernel::Facts{.main_class = WorkClass::dense,
                    .useful_flops = dense_solve_flops(problem.n),
                    .memory_per_rank = block_cyclic_memory(problem, 1) +
                                       Bytes((triangles + largest.height) * word_size(problem.precision)),
                    .phases = {{largest.blocks(), trees_settle, std::max(problem.grid.rows, problem.grid.columns)}}});
}

}  // namespace joulecast
