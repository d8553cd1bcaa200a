// C = A A on ScaLAPACK's layout, after HP-DAEMON (Tan, Chen, Chen, Zong, Ge and Li).
//
// For each block of the inner dimension, its columns of the left factor are broadcast along the grid rows, and its rows
// of the right one along the grid columns; every rank then adds the product of these two panels to its share. A group
// of panels is broadcast at the low clock and then multiplied at the high one, so a rank switches twice for each group.
#include <algorithm>
#include <cstdint>

#include "kernels/blas.hpp"
#include "kernels/blas_work.hpp"
#include "kernels/broadcasts.hpp"
#include "kernels/daemon_tuning.hpp"
#include "kernels/product_solver.hpp"
#include "kernels/seam.hpp"

namespace joulecast {
namespace {

// As a step, a large group would be most of a run. So a step has only a few of its group's broadcasts, and the others
// are steps of their own. All steps together send each panel once, as the solver does.
enum PhaseName : std::uint8_t { broadcast_phase, group_phase };
constexpr int broadcasts_in_step = 4;

enum Tag : std::uint8_t { row_tag, column_tag };

/// Consecutive panels.
struct Panels {
  int first;
  int end;
};

struct Plan {
  Plan(const Problem& asked, const Site& site)
      : problem(asked),
        tuned(tune_daemon(asked, site)),
        panels(MatrixLayout(asked, 0).blocks()),
        // One rank has nothing to send, and does a single product.
        groups(asked.grid.ranks() == 1 ? 1 : (panels - 1) / tuned.group + 1),
        broadcast_steps(asked.grid.ranks() == 1 ? 0 : std::max(0, panels - broadcasts_in_step * groups)) {}

  /// Sizes differ by one at most.
  [[nodiscard]] Panels group(long index, int from = 0) const {
    const auto start = [&](long which) { return from + static_cast<int>((panels - from) * which / groups); };
    return {start(index), start(index + 1)};
  }

  Problem problem;
  Tuned tuned;
  int panels;
  int groups;
  int broadcast_steps;
};

template <class Real>
class DaemonRank : public Steps, public ProductSolver<Real> {
 public:
  DaemonRank(const Plan& plan, Seam& seam, Messenger& messenger, System* system = nullptr)
      : ProductSolver<Real>({plan.problem, messenger.rank()}, seam.computes() ? system : nullptr),
        plan_(plan),
        seam_(seam),
        messenger_(messenger),
        grid_row_(Line::row_of(plan.problem.grid, messenger.rank())),
        grid_column_(Line::column_of(plan.problem.grid, messenger.rank())) {
    if (system == nullptr || !seam.computes()) return;
    Blas<Real>::load();
    copies_.resize(copied_entries(layout()) * plan.tuned.group);
  }

  void step(int phase, long index) override {
    if (phase == broadcast_phase) {
      broadcast(static_cast<int>(index), 0);
    } else {
      run_group(plan_.group(index), plan_.group(index, plan_.broadcast_steps));
    }
  }

  void solve() override {
    for (int index = 0; index < plan_.groups; ++index) run_group(plan_.group(index), plan_.group(index));
  }

 private:
  using Matrix = typename Blas<Real>::Matrix;
  using ProductSolver<Real>::layout;

  [[nodiscard]] int first_of(int panel) const { return panel * layout().rows.block; }

  /// The copy of a panel of the right factor, which is followed by that of the left one.
  Real* copy(int slot) { return copies_.data() + copied_entries(layout()) * slot; }

  /// Its owner has the columns side by side already.
  Matrix left_panel(int panel, int slot) {
    const MatrixLayout& own = layout();
    if (own.columns.holds(first_of(panel))) {
      return {this->left.data() + long{own.columns.count_below(first_of(panel))} * own.height, own.height};
    }
    return {copy(slot + 1) - long{own.size_of(0)} * own.height, own.height};
  }

  Matrix right_panel(int panel, int slot) {
    if (grid_column_.size > 1) return {copy(slot), layout().size_of(panel)};
    return {this->right.data() + first_of(panel), layout().height};
  }

  void run_group(Panels group, Panels sent) {
    if (plan_.problem.grid.ranks() == 1) {
      const int n = layout().n;
      seam_.run(work_.gemm(n, n, n), [&] {
        Blas<Real>::gemm(n, n, n, 1, left_panel(0, 0), right_panel(0, 0), 0, {this->product.data(), n});
      });
      return;
    }
    pack(group);
    const bool switches = plan_.problem.tuning.dvfs != Dvfs::none;
    if (switches) seam_.switch_clock(ClockLevel::low);
    for (int panel = sent.first; panel < sent.end; ++panel) broadcast(panel, panel - sent.first);
    if (switches) seam_.switch_clock(ClockLevel::high);
    multiply(group);
  }

  /// Gathers this rank's rows of the right factor, which lie apart.
  void pack(Panels group) {
    const MatrixLayout& own = layout();
    const int rows = own.rows.count(first_of(group.first), std::min(own.n, first_of(group.end)));
    if (grid_column_.size == 1 || rows == 0 || own.width == 0) return;
    seam_.run(work_.copy(1.0 * rows * own.width), [&] {
      for (int panel = group.first; panel < group.end; ++panel) {
        if (!own.rows.holds(first_of(panel))) continue;
        const int size = own.size_of(panel);
        const Real* const from = this->right.data() + own.rows.count_below(first_of(panel));
        for (long j = 0; j < own.width; ++j)
          std::copy_n(from + j * own.height, size, copy(panel - group.first) + j * size);
      }
    });
  }

  void broadcast(int panel, int slot) {
    const MatrixLayout& own = layout();
    const long bytes = own.size_of(panel) * long{sizeof(Real)};
    const bool has_data = !copies_.empty();
    send({grid_row_,
          own.columns.owner(first_of(panel)),
          {has_data ? left_panel(panel, slot).data : nullptr, bytes * own.height},
          row_tag},
         plan_.tuned.row_chunk);
    send({grid_column_,
          own.rows.owner(first_of(panel)),
          {has_data ? right_panel(panel, slot).data : nullptr, bytes * own.width},
          column_tag},
         plan_.tuned.column_chunk);
  }

  void send(const Broadcast& cast, Bytes chunk) {
    if (plan_.problem.tuning.broadcast == BroadcastKind::pipeline) {
      broadcast_in_chunks(messenger_, cast, static_cast<long>(chunk.value));
    } else {
      broadcast_in_rounds(messenger_, cast);
    }
  }

  /// One product for each panel, as without grouping. All but the last are stated as one piece of work.
  void multiply(Panels group) {
    const MatrixLayout& own = layout();
    if (own.height == 0 || own.width == 0) return;
    for (const Panels alike : {Panels{group.first, group.end - 1}, Panels{group.end - 1, group.end}}) {
      if (alike.first == alike.end) continue;
      Work work = work_.gemm(own.height, own.width, own.size_of(alike.first));
      work.flops = work.flops * (alike.end - alike.first);
      work.bytes = work.bytes * (alike.end - alike.first);
      seam_.run(work, [&] {
        for (int panel = alike.first; panel < alike.end; ++panel) {
          const int slot = panel - group.first;
          Blas<Real>::gemm(own.height, own.width, own.size_of(panel), 1, left_panel(panel, slot),
                           right_panel(panel, slot), 1, {this->product.data(), own.height});
        }
      });
    }
  }

  const Plan& plan_;
  Seam& seam_;
  Messenger& messenger_;
  Line grid_row_;
  Line grid_column_;
  BlasWork work_{precision_of<Real>};
  std::vector<Real> copies_;
};

class PdgemmDaemon : public Kernel {
 public:
  explicit PdgemmDaemon(const Plan& plan) : Kernel(facts_of(plan)), plan_(plan) {}

  [[nodiscard]] std::unique_ptr<Steps> steps(Seam& seam, Messenger& messenger) const override {
    return make_for<Steps, DaemonRank>(plan_.problem.precision, plan_, seam, messenger);
  }

  [[nodiscard]] std::unique_ptr<Solver> solver(Machine& machine, Messenger& messenger, System& system) const override {
    return make_for<Solver, DaemonRank>(plan_.problem.precision, plan_, machine, messenger, &system);
  }

 private:
  static Facts facts_of(const Plan& plan) {
    const Problem& problem = plan.problem;
    const double copies = static_cast<double>(copied_entries({problem, 0})) * plan.tuned.group;
    const int settling = problem.tuning.broadcast == BroadcastKind::pipeline ? rings_settle : trees_settle;
    const int period = std::max(problem.grid.rows, problem.grid.columns);
    return {.main_class = WorkClass::dense,
            .useful_flops = product_flops(problem.n),
            .memory_per_rank = block_cyclic_memory(problem, 3, 0) + Bytes(copies * word_size(problem.precision)),
            .phases = {{plan.broadcast_steps, settling, period, true},
                       {plan.groups, settling, plan.tuned.group == 1 ? period : 1}},
            .tuned = plan.tuned};
  }

  Plan plan_;
};

}  // namespace

std::unique_ptr<Kernel> make_pdgemm_daemon(const Problem& problem, const Site& site) {
  require_sendable_panels(problem);
  return std::make_unique<PdgemmDaemon>(Plan(problem, site));
}

}  // namespace joulecast
