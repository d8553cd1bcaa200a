// A x = b by ScaLAPACK's PxGESV: LU with partial pivoting, on a block-cyclic layout.
#include <fmt/core.h>

#include "kernels/messenger.hpp"
#include "kernels/pdgesv_skeleton.hpp"
#include "kernels/scalapack_kernel.hpp"

namespace joulecast {
namespace {

template <class Real>
class PdgesvSolver : public Solver {
 public:
  PdgesvSolver(const Problem& problem, Machine& machine, int rank, System& system)
      : problem_(problem),
        system_(system),
        grid_(problem, machine, rank),
        x_(grid_.leading_dimension()),
        pivots_(grid_.leading_dimension() + problem.block) {
    if (machine.computes()) {
      Share share = grid_.share();
      share.for_pivoting = true;
      values_ = load_share<Real>(system, share);
      const std::vector<double> b = system.right_hand_side();
      for (std::size_t i = 0; i < share.rows.size(); ++i) x_[i] = static_cast<Real>(b[share.rows[i]]);
    } else {
      machine.find_pivot = [this](void* column, int /*length*/) { return plant_pivot(static_cast<Real*>(column)); };
    }
    matrix_ = grid_.storage(values_);
  }

  void solve() override {
    const int one = 1;
    grid_.call(std::is_same_v<Real, double> ? "pdgesv_" : "psgesv_", &problem_.n, &one, matrix_, &one, &one,
               grid_.descriptor(problem_.n).data(), pivots_.data(), x_.data(), &one, &one, grid_.descriptor(1).data(),
               &info_);
  }

  Verdict check() override {
    const Share share = grid_.share();
    std::vector<double> x(problem_.n);
    if (grid_.columns.me == 0) {
      for (std::size_t i = 0; i < share.rows.size(); ++i) x[share.rows[i]] = x_[i];
    }
    Verdict verdict = check_solution(system_, share, std::move(x), problem_.precision);
    if (info_ != 0) verdict.failure = fmt::format("the matrix is singular: no pivot is left in column {}", info_);
    return verdict;
  }

 private:
  /// Makes the search that starts at `column` end as it would on the generated system. The library reads the value
  /// at the returned position at once, and compares it with those of the other grid rows.
  int plant_pivot(Real* column) const {
    const long offset = column - matrix_;
    const int local_row = static_cast<int>(offset % grid_.leading_dimension());
    const int local_column = static_cast<int>(offset / grid_.leading_dimension());
    const int pivot = scripted_pivot(grid_.columns.global(local_column), problem_.n);
    const bool wins = grid_.rows.holds(pivot);
    const int position = wins ? grid_.rows.count_below(pivot) - local_row : 0;
    column[position] = wins ? 2 : 1;
    return position + 1;
  }

  const Problem& problem_;
  System& system_;
  BlacsGrid grid_;
  std::vector<Real> values_;
  Real* matrix_ = nullptr;
  std::vector<Real> x_;  // b until the solve
  std::vector<int> pivots_;
  int info_ = 0;
};

class Pdgesv : public ScalapackKernel {
 public:
  explicit Pdgesv(const Problem& problem)
      : ScalapackKernel(problem, {.main_class = WorkClass::dense,
                                  .useful_flops = dense_solve_flops(problem.n),
                                  .memory_per_rank = block_cyclic_memory(problem, 1),
                                  .phases = pdgesv_phases(problem)}) {}

  [[nodiscard]] std::unique_ptr<Steps> steps(Seam& seam, Messenger& messenger) const override {
    return make_pdgesv_skeleton(problem(), seam, messenger);
  }

  [[nodiscard]] std::unique_ptr<Solver> solver(Machine& machine, Messenger& messenger, System& system) const override {
    return make_for<Solver, PdgesvSolver>(problem().precision, problem(), machine, messenger.rank(), system);
  }
};

}  // namespace

std::unique_ptr<Kernel> make_pdgesv(const Problem& problem, const Site& /*site*/) {
  return std::make_unique<Pdgesv>(problem);
}

}  // namespace joulecast
