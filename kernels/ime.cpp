// The Inhibition Method in its compact form, on a square grid of contiguous blocks.
//
// The table starts as C[i][i] = 1 / A[i][i] and C[i][j] = A[j][i] / A[i][i]. Then, for l = n - 1 down to 0, with r the
// row l of C:
//
//   x[j] += r[j] b[l] for j >= l;   b[i] -= r[i] b[l] for i < l
//   for each i < l:  h = 1 / (1 - C[i][l] r[i]),  g = C[i][l] h
//                    C[i][i] *= h;   C[i][l] = -r[l] g;   C[i][j] = C[i][j] h - r[j] g elsewhere
//
// That is 3 n^2 (n + 1) / 2 flops. A level reads and writes all l rows, so the method is bound by memory, and grid rows
// fall idle from the bottom up. There is no pivoting: it breaks down where a divisor is zero.
#include <fmt/core.h>
#include <mpi.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <limits>
#include <numeric>
#include <utility>

#include "kernels/ime_update.hpp"
#include "kernels/kernel.hpp"
#include "kernels/messenger.hpp"
#include "kernels/seam.hpp"
#include "kernels/system.hpp"

namespace joulecast {
namespace {

// The levels of the second grid row cost far less than those before, because the first alone has a whole block to
// update. In the tail only the first is still at work, and a level costs less and less.
enum PhaseName : std::uint8_t { start_phase, level_phase, second_row_phase, tail_phase, gather_phase };
enum Tag : std::uint8_t { row_tag, column_tag, h_tag, b_tag, x_tag };

/// The indices that one grid row or column holds. Sizes differ by one at most.
struct Range {
  int first;
  int size;

  Range(int n, int parts, int part)
      : first(static_cast<int>(long{n} * part / parts)), size(static_cast<int>(long{n} * (part + 1) / parts) - first) {}

  [[nodiscard]] bool holds(int index) const { return index >= first && index < first + size; }
  [[nodiscard]] int count_below(int index) const { return std::clamp(index - first, 0, size); }
  [[nodiscard]] std::vector<int> indices() const {
    std::vector<int> all(size);
    std::iota(all.begin(), all.end(), first);
    return all;
  }
};

/// The levels whose pivot row lies in the first `rows` of `side` grid rows.
int levels_in_rows(int n, int side, int rows) { return static_cast<int>(long{n} * std::min(rows, side) / side); }

template <class Real>
class ImeRank : public Steps, public Solver {
 public:
  ImeRank(const Problem& problem, Seam& seam, Messenger& messenger, System* system = nullptr)
      : n_(problem.n),
        precision_(problem.precision),
        seam_(seam),
        messenger_(messenger),
        system_(system),
        grid_row_(Line::row_of(problem.grid, messenger.rank())),
        grid_column_(Line::column_of(problem.grid, messenger.rank())),
        rows_(n_, grid_column_.size, grid_column_.me),
        columns_(n_, grid_row_.size, grid_row_.me) {
    if (system == nullptr || !seam.computes()) return;
    // The table is A transposed, so A's columns, one after another, are its rows.
    share_ = {columns_.indices(), rows_.indices()};
    table_ = load_share<Real>(*system, share_);
    pivot_row_.resize(columns_.size);
    pivot_column_.resize(rows_.size);
    h_.resize(rows_.size);
    if (!holds_b()) return;
    const std::vector<double> b = system->right_hand_side();
    b_.assign(b.begin() + columns_.first, b.begin() + columns_.first + columns_.size);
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
    messenger_.finish_sends();
  }

  /// A level of the grid row before. Grid columns that start in step can stay so, and then meet on every link; in a
  /// run, each change of the root has staggered them.
  void warm_up(int phase, long index) override {
    level(std::min(n_ - 1, level_of(phase, index) + levels_in_rows(n_, grid_row_.size, 1)));
  }

  void solve() override {
    step(start_phase, 0);
    for (int l = n_ - 1; l >= 0; --l) level(l);
    step(gather_phase, 0);
  }

  Verdict check() override {
    std::vector<double> x(n_);
    if (messenger_.rank() == 0) x.assign(x_.begin(), x_.end());
    Verdict verdict = check_solution(*system_, share_, std::move(x), precision_);
    double first = 0;
    MPI_Allreduce(&breakdown_, &first, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    if (!verdict.failure.empty()) verdict.failure = explain(verdict.failure, static_cast<long>(first));
    return verdict;
  }

 private:
  struct Broadcast {
    Line line;
    int root;
    Payload payload;
    Tag tag;
  };

  [[nodiscard]] int level_of(int phase, long index) const {
    const int rows_left = phase == level_phase ? grid_row_.size : gather_phase - phase;
    return levels_in_rows(n_, grid_row_.size, rows_left) - 1 - static_cast<int>(index);
  }
  [[nodiscard]] bool on_diagonal() const { return grid_row_.me == grid_column_.me; }
  [[nodiscard]] bool holds_b() const { return grid_column_.me == 0; }
  [[nodiscard]] int owner(int index) const { return static_cast<int>((long{grid_row_.size} * (index + 1) - 1) / n_); }
  Real& entry(int local_row, int local_column) { return table_[long{local_row} * columns_.size + local_column]; }

  Payload words(Real* data, int count) const { return {seam_.computes() ? data : nullptr, count * long{sizeof(Real)}}; }

  [[nodiscard]] Work streaming(double flops, double words_moved, double active_rows) const {
    const Bytes word(sizeof(Real));
    return {WorkClass::streaming, precision_, Flops(flops), word * words_moved, word * active_rows * columns_.size};
  }

  /// Runs broadcasts side by side; empty ones are skipped. The sends are synchronous, because otherwise the grid rows
  /// with little work would run hundreds of levels ahead and flood the others' buffers.
  template <std::size_t Count>
  void broadcast(const std::array<Broadcast, Count>& broadcasts) {
    const auto forward = [&](const Broadcast& cast) {
      BinomialTree(cast.line, cast.root).for_each_child([&](int child) {
        messenger_.start_synchronous_send(cast.payload, child, cast.tag);
      });
    };
    std::array<MPI_Request, Count> requests{};
    int awaited = 0;
    for (std::size_t i = 0; i < Count; ++i) {
      const Broadcast& cast = broadcasts[i];
      const BinomialTree tree(cast.line, cast.root);
      requests[i] = MPI_REQUEST_NULL;
      if (cast.payload.size == 0) continue;
      if (tree.is_root()) {
        forward(cast);
      } else {
        requests[i] = messenger_.start_receive(cast.payload, tree.parent(), cast.tag);
        ++awaited;
      }
    }
    for (; awaited > 0; --awaited) forward(broadcasts[messenger_.wait_any(requests)]);
  }

  /// Keeps the first divisor that is lost in rounding; level n is the start. The largest code is the earliest.
  void note_breakdown(int level, int local_row) {
    breakdown_ = std::max(breakdown_, static_cast<double>(long{level} * n_ + (n_ - 1 - rows_.first - local_row)));
  }

  [[nodiscard]] std::string explain(const std::string& failure, long breakdown) const {
    const char* remedy = "IMe does not pivot; reorder the system or use pdgesv";
    if (breakdown < 0) return fmt::format("{}. {}", failure, remedy);
    const long level = breakdown / n_;
    const long row = n_ - 1 - breakdown % n_;
    if (level == n_) return fmt::format("IMe breakdown at the start: A({0},{0}) is zero. {1}", row + 1, remedy);
    return fmt::format(
        "IMe breakdown at level {}, row {} (counted from 0): the principal minor of A on rows {} and {} to {} "
        "(counted from 1) is zero. {}",
        level, row, row + 1, level + 1, n_, remedy);
  }

  void start() {
    if (on_diagonal() && seam_.computes()) {
      for (int i = 0; i < rows_.size; ++i) {
        h_[i] = std::exchange(entry(i, i), 1);
        if (h_[i] == 0) note_breakdown(n_, i);
      }
    }
    broadcast<1>({{{grid_row_, grid_column_.me, words(h_.data(), rows_.size), h_tag}}});
    const double entries = 1.0 * rows_.size * columns_.size;
    seam_.run(streaming(entries, 2 * entries, rows_.size), [&] {
      for (int i = 0; i < rows_.size; ++i) {
        const Real diagonal = h_[i];
        for (int j = 0; j < columns_.size; ++j) entry(i, j) /= diagonal;
      }
    });
  }

  void level(int l) {
    const int root = owner(l);
    const int active = rows_.count_below(l);
    Real b_l = 0;
    if (seam_.computes()) {
      if (rows_.holds(l))
        std::copy_n(table_.begin() + long{l - rows_.first} * columns_.size, columns_.size, pivot_row_.begin());
      if (columns_.holds(l)) {
        for (int i = 0; i < active; ++i) pivot_column_[i] = entry(i, l - columns_.first);
        if (holds_b()) b_l = b_[l - columns_.first];
      }
    }
    broadcast<2>({{{grid_column_, root, words(pivot_row_.data(), columns_.size), row_tag},
                   {grid_row_, root, words(pivot_column_.data(), active), column_tag}}});
    if (on_diagonal() && active > 0) find_h(l, active);
    broadcast<2>({{{grid_row_, grid_column_.me, words(h_.data(), active), h_tag},
                   {grid_row_, root, words(&b_l, holds_b() ? 1 : 0), b_tag}}});
    if (holds_b()) substitute(l, b_l, active);
    update(l, active);
    messenger_.finish_sends();  // b_l goes out of scope
  }

  void find_h(int l, int active) {
    seam_.run(streaming(3.0 * active, 3.0 * active, active), [&] {
      for (int i = 0; i < active; ++i) {
        const Real divisor = 1 - pivot_column_[i] * pivot_row_[i];
        if (std::abs(divisor) <= 4 * std::numeric_limits<Real>::epsilon()) note_breakdown(l, i);
        h_[i] = 1 / divisor;
      }
    });
  }

  void substitute(int l, Real b_l, int active) {
    seam_.run(streaming(2.0 * columns_.size, 3.0 * columns_.size, active), [&] {
      const int split = columns_.count_below(l);
      for (int j = 0; j < split; ++j) b_[j] -= pivot_row_[j] * b_l;
      for (int j = split; j < columns_.size; ++j) x_[j] += pivot_row_[j] * b_l;
    });
  }

  void update(int l, int active) {
    // The two special entries of a row cost one flop each and g one more; h was counted where it was found.
    Work work = update_work(precision_, active, columns_.size);
    if (on_diagonal()) work.flops -= Flops(3.0 * active);
    seam_.run(work, [&] {
      // The general formula gives column l from a zero, and would spoil the diagonal, which is set aside.
      if (columns_.holds(l)) {
        for (int i = 0; i < active; ++i) entry(i, l - columns_.first) = 0;
      }
      diagonal_.resize(on_diagonal() ? active : 0);
      for (int i = 0; i < std::ssize(diagonal_); ++i) diagonal_[i] = entry(i, i) * h_[i];
      inhibit(table_.data(), active, columns_.size, pivot_row_.data(), pivot_column_.data(), h_.data());
      for (int i = 0; i < std::ssize(diagonal_); ++i) entry(i, i) = diagonal_[i];
    });
  }

  void gather() {
    if (!holds_b()) return;
    if (grid_row_.me != 0) {
      if (columns_.size > 0) messenger_.send(words(x_.data(), columns_.size), 0, x_tag);
      return;
    }
    for (int position = 1; position < grid_row_.size; ++position) {
      const Range part(n_, grid_row_.size, position);
      if (part.size == 0) continue;
      messenger_.receive(words(seam_.computes() ? &x_[part.first] : nullptr, part.size), position, x_tag);
    }
  }

  int n_;
  Precision precision_;
  Seam& seam_;
  Messenger& messenger_;
  System* system_;
  Line grid_row_;
  Line grid_column_;
  Range rows_;
  Range columns_;
  Share share_;
  std::vector<Real> table_;
  std::vector<Real> pivot_row_;
  std::vector<Real> pivot_column_;
  std::vector<Real> h_;
  std::vector<Real> diagonal_;
  std::vector<Real> b_;
  std::vector<Real> x_;
  double breakdown_ = -1;
};

class Ime : public Kernel {
 public:
  explicit Ime(const Problem& problem) : Kernel(facts_of(problem)), problem_(problem) {}

  [[nodiscard]] std::unique_ptr<Steps> steps(Seam& seam, Messenger& messenger) const override {
    return make_for<Steps, ImeRank>(problem_.precision, problem_, seam, messenger);
  }

  [[nodiscard]] std::unique_ptr<Solver> solver(Machine& machine, Messenger& messenger, System& system) const override {
    return make_for<Solver, ImeRank>(problem_.precision, problem_, machine, messenger, &system);
  }

 private:
  static Facts facts_of(const Problem& problem) {
    const double side = std::ceil(1.0 * problem.n / problem.grid.rows);
    const int tail = levels_in_rows(problem.n, problem.grid.rows, 1);
    const int last_two = levels_in_rows(problem.n, problem.grid.rows, 2);
    return {.main_class = WorkClass::streaming,
            .useful_flops = dense_solve_flops(problem.n),
            .memory_per_rank = Bytes(side * (side + 6) * word_size(problem.precision)),
            .phases = {
                {1}, {problem.n - last_two, trees_settle}, {last_two - tail, trees_settle}, {tail, trees_settle}, {1}}};
  }

  Problem problem_;
};

}  // namespace

std::unique_ptr<Kernel> make_ime(const Problem& problem) {
  const Grid grid = problem.grid;
  if (grid.rows != grid.columns) {
    const int side = static_cast<int>(std::sqrt(grid.ranks()));
    if (side * side == grid.ranks()) throw Refusal(fmt::format("rank count: ime needs the square grid {0}x{0}", side));
    throw Refusal(fmt::format("rank count: ime needs a square number of ranks such as {} or {}", side * side,
                              (side + 1) * (side + 1)));
  }
  return std::make_unique<Ime>(problem);
}

}  // namespace joulecast
