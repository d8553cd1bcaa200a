// What spmv, cg and pcg share: their limits, their phases, and the part of a rank that holds the matrix.
#pragma once

#include <memory>
#include <utility>
#include <vector>

#include "kernels/kernel.hpp"
#include "kernels/sparse/operator.hpp"
#include "kernels/sparse/sparse_system.hpp"
#include "kernels/sparse/team.hpp"

namespace joulecast {

struct SparsePlan {
  Problem problem;
  int vectors;  // that a rank goes through in an iteration
  bool has_multigrid = false;
  std::shared_ptr<const SparseSystem> system{};
  Hierarchy hierarchy{};  // only where arithmetic is skipped
  Iterations iterations{};
  bool wants_solution = false;
  Bytes memory_per_rank{};
};

/// Fills in all but the iterations. Throws Refusal.
SparsePlan complete(SparsePlan plan, const Site& site);

/// The phases of every sparse kernel. One that it lacks has no steps.
enum class SparsePhase : std::uint8_t { setup, start, iterations };

Kernel::Facts facts_of(const SparsePlan& plan);

/// A kernel whose steps and solver are one class, Rank<Real>(plan, seam, messenger).
template <template <class> class Rank>
class SparseKernel : public Kernel {
 public:
  explicit SparseKernel(SparsePlan plan) : Kernel(facts_of(plan)), plan_(std::move(plan)) {}

  [[nodiscard]] std::unique_ptr<Steps> steps(Seam& seam, Messenger& messenger) const override {
    return make_for<Steps, Rank>(plan_.problem.precision, plan_, seam, messenger);
  }

  [[nodiscard]] std::unique_ptr<Solver> solver(Machine& machine, Messenger& messenger,
                                               System& /*system*/) const override {
    return make_for<Solver, Rank>(plan_.problem.precision, plan_, machine, messenger);
  }

 private:
  SparsePlan plan_;
};

template <class Real>
class SparseRank : public Steps, public Solver {
 public:
  using Vector = std::vector<Real>;

  /// Keeps references to all arguments.
  SparseRank(const SparsePlan& shared, Seam& seam, Messenger& messenger);

 protected:
  // These are collective, and for checks.
  double norm(const Vector& x);
  double distance(const Vector& x, const std::vector<double>& other);
  /// A bound on what rounding adds to the norm of A x.
  double rounding_of_product(const Vector& x);
  /// On rank 0, and only if it is wanted.
  std::vector<double> solution(const Vector& x);

  const SparsePlan& plan;
  Team team;
  Operator<Real> matrix;
};

}  // namespace joulecast
