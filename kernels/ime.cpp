// The Inhibition Method (ime_table.hpp) on a square grid of contiguous blocks. Grid rows fall idle from the bottom up.
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <utility>

#include "kernels/broadcasts.hpp"
#include "kernels/ime_table.hpp"
#include "kernels/system.hpp"

namespace joulecast {
namespace {

// The levels of the second grid row cost far less than those before, because the first alone has a whole block to
// update. In the tail only the first is still at work, and a level costs less and less.
enum PhaseName : std::uint8_t { start_phase, level_phase, second_row_phase, tail_phase, gather_phase };
enum Tag : std::uint8_t { row_tag, column_tag, h_tag, b_tag, x_tag };

/// The levels whose pivot row lies in the first `rows` of `side` grid rows.
int levels_in_rows(int n, int side, int rows) { return static_cast<int>(long{n} * std::min(rows, side) / side); }

template <class Real>
class ImeRank : public Steps, public Solver {
 public:
  ImeRank(const Problem& problem, Seam& seam, Messenger& messenger, System* system = nullptr)
      : n_(problem.n),
        messenger_(messenger),
        system_(system),
        grid_row_(Line::row_of(problem.grid, messenger.rank())),
        grid_column_(Line::column_of(problem.grid, messenger.rank())),
        rows_(Range::run(n_, grid_column_.size, grid_column_.me)),
        columns_(Range::run(n_, grid_row_.size, grid_row_.me)),
        breakdown_(n_),
        table_(rows_, columns_, seam, breakdown_) {
    if (system == nullptr || !seam.computes()) return;
    table_.load(load_share<Real>(*system, share()));
    if (!holds_b()) return;
    const std::vector<double> b = system->right_hand_side();
    b_.assign(b.begin() + columns_.first, b.begin() + columns_.first + columns_.size);
    b_l_.resize(1);
    x_.resize(messenger.rank() == 0 ? n_ : columns_.size);
  }

  void step(int phase, long index) override {
    if (phase == start_phase) {
      start();
    } else if (phase == gather_phase) {
      gather();
    } else {
      level(level_of(phase, index));
    }
  }

  /// A level of the grid row before. Grid columns that start in step can stay so, and then meet on every link; in a
  /// run, each change of the root has staggered them.
  void warm_up(int phase, long index) override {
    level(std::min(n_ - 1, level_of(phase, index) + levels_in_rows(n_, grid_row_.size, 1)));
  }

  void solve() override {
    start();
    for (int l = n_ - 1; l >= 0; --l) level(l);
    gather();
  }

  Verdict check() override {
    std::vector<double> x(n_);
    if (messenger_.rank() == 0) x.assign(x_.begin(), x_.end());
    return breakdown_.explain(check_solution(*system_, share(), std::move(x), precision_of<Real>));
  }

 private:
  [[nodiscard]] int level_of(int phase, long index) const {
    const int rows_left = phase == level_phase ? grid_row_.size : gather_phase - phase;
    return levels_in_rows(n_, grid_row_.size, rows_left) - 1 - static_cast<int>(index);
  }
  [[nodiscard]] Share share() const { return {columns_.indices(), rows_.indices()}; }
  [[nodiscard]] bool holds_b() const { return grid_column_.me == 0; }
  [[nodiscard]] int owner(int index) const { return static_cast<int>((long{grid_row_.size} * (index + 1) - 1) / n_); }

  void start() {
    table_.take_diagonal();
    broadcast_together(messenger_, {{grid_row_, grid_column_.me, words(table_.h, rows_.size), h_tag}});
    table_.start(n_);
    messenger_.finish_sends();
  }

  void level(int l) {
    const int root = owner(l);
    const int active = rows_.count_below(l);
    table_.take_pivots(l);
    if (!b_.empty() && columns_.holds(l)) b_l_.front() = b_[l - columns_.first];
    broadcast_together(messenger_, {{grid_column_, root, words(table_.pivot_row, columns_.size), row_tag},
                                    {grid_row_, root, words(table_.pivot_column, active), column_tag}});
    if (grid_row_.me == grid_column_.me) table_.find_h(l, table_.pivot_row);
    broadcast_together(messenger_, {{grid_row_, grid_column_.me, words(table_.h, active), h_tag},
                                    {grid_row_, root, words(b_l_, holds_b() ? 1 : 0), b_tag}});
    if (holds_b()) table_.substitute(l, b_l_.empty() ? 0 : b_l_.front(), columns_, table_.pivot_row, b_, x_);
    table_.update(l);
    messenger_.finish_sends();
  }

  void gather() {
    if (!holds_b()) return;
    if (grid_row_.me != 0) {
      if (columns_.size > 0) messenger_.send(words(x_, columns_.size), 0, x_tag);
      return;
    }
    for (int position = 1; position < grid_row_.size; ++position) {
      const Range part = Range::run(n_, grid_row_.size, position);
      if (part.size > 0) messenger_.receive(words(x_, part.size, part.first), position, x_tag);
    }
  }

  int n_;
  Messenger& messenger_;
  System* system_;
  Line grid_row_;
  Line grid_column_;
  Range rows_;
  Range columns_;
  Breakdown breakdown_;
  ImeTable<Real> table_;
  std::vector<Real> b_;
  std::vector<Real> b_l_;
  std::vector<Real> x_;
};

}  // namespace

std::unique_ptr<Kernel> make_ime(const Problem& problem, const Site& /*site*/) {
  const double side = std::ceil(1.0 * problem.n / problem.grid.rows);
  const int tail = levels_in_rows(problem.n, problem.grid.rows, 1);
  const int last_two = levels_in_rows(problem.n, problem.grid.rows, 2);
  return std::make_unique<KernelOf<ImeRank>>(
      problem,
      Kernel::Facts{
          .main_class = WorkClass::streaming,
          .useful_flops = dense_solve_flops(problem.n),
          .memory_per_rank = Bytes(side * (side + 6) * word_size(problem.precision)),
          .phases = {
              {1}, {problem.n - last_two, trees_settle}, {last_two - tail, trees_settle}, {tail, trees_settle}, {1}}});
}

}  // namespace joulecast
