// The Inhibition Method (ime_table.hpp) by columns, as Montebugnoli and Ciampolini describe it
// (doi:10.1145/3624062.3624266, section 2.1). Column j is on rank j mod N, and rank 0 is also the master, which holds b
// and x. At level l:
//
//   1. every rank sends its entries of row l to the master, in one message;
//   2. the owner of column l broadcasts its first l + 1 entries;
//   3. the master finds h, broadcasts as many entries of it, and updates b and x;
//   4. every rank updates its columns.
//
// The work is balanced to the end, but each level sends whole columns to every rank, and the master hears from all.
#include <cstdint>
#include <utility>

#include "kernels/broadcasts.hpp"
#include "kernels/ime_table.hpp"
#include "kernels/system.hpp"

namespace joulecast {
namespace {

enum PhaseName : std::uint8_t { start_phase, level_phase };
enum Tag : std::uint8_t { row_tag, column_tag, h_tag };
constexpr int master = 0;

template <class Real>
class ImeColumnsRank : public Steps, public Solver {
 public:
  ImeColumnsRank(const Problem& problem, Seam& seam, Messenger& messenger, System* system = nullptr)
      : n_(problem.n),
        messenger_(messenger),
        system_(system),
        // Ranks beyond the nth hold no column, and take no part.
        ranks_{std::min(n_, problem.grid.ranks()), messenger.rank()},
        columns_(Range::dealt(n_, problem.grid.ranks(), ranks_.me)),
        breakdown_(n_),
        table_({0, n_}, columns_, seam, breakdown_) {
    if (system == nullptr || !seam.computes()) return;
    table_.load(load_share<Real>(*system, share()));
    if (ranks_.me != master) return;
    const std::vector<double> b = system->right_hand_side();
    b_.assign(b.begin(), b.end());
    for (std::vector<Real>* each : {&x_, &row_, &parts_}) each->resize(n_);
  }

  void step(int phase, long index) override {
    if (columns_.size == 0) return;
    phase == start_phase ? start() : level(n_ - 1 - static_cast<int>(index));
    messenger_.finish_sends();
  }

  void solve() override {
    step(start_phase, 0);
    for (int index = 0; index < n_; ++index) step(level_phase, index);
  }

  Verdict check() override {
    std::vector<double> x(x_.begin(), x_.end());
    x.resize(n_);
    return breakdown_.explain(check_solution(*system_, share(), std::move(x), precision_of<Real>));
  }

 private:
  [[nodiscard]] Share share() const { return {columns_.indices(), Range{0, n_}.indices()}; }

  void start() {
    table_.take_diagonal();
    for (int j = 0; j < std::ssize(table_.pivot_row); ++j) table_.pivot_row[j] = table_.h[columns_.global(j)];
    gather_row();
    if (ranks_.me == master) table_.h = row_;
    broadcast_together(messenger_, {{ranks_, master, words(table_.h, n_), h_tag}});
    table_.start(n_);
  }

  void level(int l) {
    table_.take_pivots(l);
    if (ranks_.me != master) gather_row();
    broadcast_together(messenger_, {{ranks_, l % ranks_.size, words(table_.pivot_column, l + 1), column_tag}});
    if (ranks_.me == master) {
      gather_row();
      table_.find_h(l, row_);
    }
    broadcast_together(messenger_, {{ranks_, master, words(table_.h, l + 1), h_tag}});
    if (ranks_.me == master) table_.substitute(l, b_.empty() ? 0 : b_[l], {0, n_}, row_, b_, x_);
    table_.update(l);
  }

  /// Brings the table's pivot row from all ranks to the master's `row_`.
  void gather_row() {
    if (ranks_.me != master) {
      messenger_.start_synchronous_send(words(table_.pivot_row, columns_.size), master, row_tag);
      return;
    }
    requests_.clear();
    for (int rank = 1, first = columns_.size; rank < ranks_.size; ++rank) {
      const int size = columns_of(rank).size;
      requests_.push_back(messenger_.start_receive(words(parts_, size, first), rank, row_tag));
      first += size;
    }
    for (MPI_Request& request : requests_) messenger_.wait_any({&request, 1});
    if (row_.empty()) return;
    std::ranges::copy(table_.pivot_row, parts_.begin());
    auto next = parts_.begin();
    for (int rank = 0; rank < ranks_.size; ++rank) {
      for (int j = rank; j < n_; j += ranks_.size) row_[j] = *next++;
    }
  }

  [[nodiscard]] Range columns_of(int rank) const { return Range::dealt(n_, ranks_.size, rank); }

  int n_;
  Messenger& messenger_;
  System* system_;
  Line ranks_;
  Range columns_;
  Breakdown breakdown_;
  ImeTable<Real> table_;
  // The master's:
  std::vector<Real> b_;
  std::vector<Real> x_;
  std::vector<Real> row_;
  std::vector<Real> parts_;  // the same, rank by rank
  std::vector<MPI_Request> requests_;
};

}  // namespace

std::unique_ptr<Kernel> make_ime_columns(const Problem& problem, const Site& /*site*/) {
  const double columns = Range::dealt(problem.n, problem.grid.ranks(), master).size;
  return std::make_unique<KernelOf<ImeColumnsRank>>(
      problem, Kernel::Facts{.main_class = WorkClass::streaming,
                             .useful_flops = dense_solve_flops(problem.n),
                             .memory_per_rank = Bytes(problem.n * (columns + 6) * word_size(problem.precision)),
                             .phases = {{1}, {problem.n, trees_settle}}});
}

}  // namespace joulecast
