// cg and pcg: conjugate gradients from x = 0, plain or with a V-cycle of multigrid as the preconditioner M.
//
//   classical                          fused (Chronopoulos and Gear)
//   z = M r, sum r'z (only with M)     z = M r
//   p = z + beta p                     q = A z
//   q = A p, sum p'q                   sum r'z, z'q and r'r at once
//   x += alpha p, r -= alpha q         p = z + beta p, s = q + beta s, x += alpha p, r -= alpha s
//   sum r'r
//
// Beside the product, a core moves 9 words a row in an iteration of classical cg, and as many in a fused one. That
// learns of convergence one iteration later.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>

#include "kernels/sparse/multigrid.hpp"
#include "kernels/sparse/sparse_kernel.hpp"
#include "kernels/system.hpp"

namespace joulecast {
namespace {

// On a GPU these are calls of cuBLAS: dot; scal and axpy; two axpy and a dot; and all of the last two, with one more
// turn.
constexpr Pass dot_pass{2, 2};
constexpr Pass square_pass{2, 1};
constexpr Pass turn_pass{2, 3, 5, 2};
constexpr Pass advance_pass{6, 6, 7, 3};
constexpr Pass recurrence_pass{10, 9, 17, 7};

/// The sides of the real solves from which iterations are estimated.
constexpr int small_side = 24;
constexpr int large_side = 48;

/// Of b. Rounding may leave a solve short of its tolerance, but not by so much that it says little.
constexpr double useless_residual = 0.01;

template <class Real>
class ConjugateGradients : public SparseRank<Real> {
  using Vector = std::vector<Real>;
  using SparseRank<Real>::plan;
  using SparseRank<Real>::team;
  using SparseRank<Real>::matrix;

 public:
  ConjugateGradients(const SparsePlan& shared, Seam& seam, Messenger& messenger)
      : SparseRank<Real>(shared, seam, messenger), x_(matrix.vector()), p_(x_), q_(x_) {
    if (is_fused()) s_ = x_;
    if (plan.has_multigrid) {
      z_ = x_;
      multigrid_.emplace(matrix, team, plan.hierarchy);
    }
    if (!seam.computes()) return;
    given_ = plan.system->equation(messenger.rank());
    r_.assign(given_.y.begin(), given_.y.end());
  }

  void step(int phase, long /*index*/) override {
    switch (static_cast<SparsePhase>(phase)) {
      case SparsePhase::setup: set_up(); break;
      case SparsePhase::start: start(); break;
      case SparsePhase::iterations: iterate(); break;
    }
  }

  void set_up() override {
    if (multigrid_) multigrid_->set_up();
  }

  void solve() override {
    start();
    if (plan.iterations.count > 0) {
      while (done_ < plan.iterations.count) iterate();
      return;
    }
    // In exact arithmetic, CG ends after as many iterations as there are unknowns.
    const double limit = std::min(1000 + 50 * unknowns_of(plan.problem), 0.1 * max_iterations);
    for (iterate(); !has_converged(); iterate()) {
      if (done_ < limit) continue;
      throw Refusal(
          fmt::format("matrix: {} has not reached the tolerance in {} iterations, and its residual is {:.2g}; the "
                      "matrix is singular or "
                      "badly conditioned",
                      plan.problem.kernel, done_, std::sqrt(squares_ / first_squares_)));
    }
  }

  [[nodiscard]] std::optional<int> iterations() const override { return done_; }

  /// The residual that the iterations kept must be the true one, but for rounding.
  Verdict check() override {
    const double b = std::sqrt(first_squares_);
    const double allowed = 2 * this->norm(r_) + residual_limit * std::sqrt(done_) * this->rounding_of_product(x_);
    matrix.apply({Form::product, x_, q_});
    const double miss = this->distance(q_, given_.y);
    Verdict verdict{b > 0 ? miss / b : 0, "", this->solution(x_)};
    if (!given_.x.empty()) verdict.error = this->distance(x_, given_.x) / this->distance(matrix.vector(), given_.x);
    if (std::isnan(miss) || miss > allowed) {
      verdict.failure = fmt::format("the residual is {:.3g} of b, and should be under {:.3g}", miss / b, allowed / b);
    } else if (plan.iterations.count == 0 &&
               verdict.residual > std::max(2 * plan.problem.sparse.tolerance, useless_residual)) {
      verdict.failure = fmt::format(
          "rounding leaves a residual of {:.3g} of b; the matrix is too badly conditioned for this precision",
          verdict.residual);
    }
    return verdict;
  }

 private:
  [[nodiscard]] bool is_fused() const { return plan.problem.sparse.variant == CgVariant::fused; }

  /// A run that was told its iterations goes on beyond rounding, with all its work and steps of no length.
  [[nodiscard]] bool has_converged() const {
    const double tolerance =
        plan.iterations.count > 0 ? std::numeric_limits<Real>::epsilon() : plan.problem.sparse.tolerance;
    return squares_ <= tolerance * tolerance * first_squares_;
  }

  template <std::size_t Count>
  std::array<double, Count> sum(std::array<double, Count> own) {
    matrix.work().transfer(Count);
    return team.sum(own);
  }

  void start() {
    matrix.pass(square_pass, [&] { own_squares_ = Loops<Real>::dot(r_, r_); });
    first_squares_ = squares_ = sum(std::array{own_squares_})[0];
  }

  void iterate() {
    double own_rho = own_squares_;
    if (multigrid_) {
      multigrid_->apply(r_, z_);
      matrix.pass(dot_pass, [&] { own_rho = Loops<Real>::dot(r_, z_); });
    }
    is_fused() ? iterate_fused(own_rho) : iterate_classical(own_rho);
    ++done_;
  }

  void iterate_classical(double own_rho) {
    const Real beta = turn_for(multigrid_ ? sum(std::array{own_rho})[0] : squares_);
    matrix.pass(turn_pass, [&] { Loops<Real>::turn(p_, direction(), beta); });
    const Real alpha = step_for(sum(std::array{matrix.apply({Form::with_dot, p_, q_})})[0]);
    matrix.pass(advance_pass, [&] { own_squares_ = Loops<Real>::advance(x_, p_, r_, q_, alpha); });
    squares_ = sum(std::array{own_squares_})[0];
  }

  void iterate_fused(double own_rho) {
    const double own_delta = matrix.apply({Form::with_dot, direction(), q_});
    const auto [rho, delta, squares] = sum(std::array{own_rho, own_delta, own_squares_});
    squares_ = squares;
    const Real beta = turn_for(rho);
    const Real alpha = step_for(delta - double{beta} * beta * curvature_);
    matrix.pass(recurrence_pass,
                [&] { own_squares_ = Loops<Real>::turn_and_advance({x_, r_, p_, s_, direction(), q_}, alpha, beta); });
  }

  [[nodiscard]] const Vector& direction() const { return multigrid_ ? z_ : r_; }

  Real turn_for(double rho) {
    const double before = std::exchange(rho_, rho);
    return static_cast<Real>(done_ == 0 || has_converged() ? 0 : rho / before);
  }

  /// `curvature` is p'Ap.
  Real step_for(double curvature) {
    curvature_ = curvature;
    if (has_converged()) return 0;
    if (curvature > 0 && rho_ > 0) return static_cast<Real>(rho_ / curvature);
    throw Refusal(fmt::format(
        "matrix: {} is not positive definite, or too near singular for this precision: iteration {} found {}; {} needs "
        "a "
        "symmetric positive definite matrix",
        plan.problem.sparse.matrix.empty() ? "it" : plan.problem.sparse.matrix, done_ + 1,
        rho_ > 0 ? fmt::format("a direction p with p'Ap = {:.3g}", curvature) : "that its multigrid cycle is not",
        plan.problem.kernel));
  }

  SparseSystem::Pair given_;
  Vector x_, p_, q_, r_, s_, z_;
  std::optional<Multigrid<Real>> multigrid_;
  int done_ = 0;
  double own_squares_ = 0;  // of r
  double squares_ = 0;      // likewise, of all ranks; zero where arithmetic is skipped
  double first_squares_ = 0;
  double rho_ = 0;
  double curvature_ = 0;
};

class CountingSeam : public Seam {
 public:
  CountingSeam() : Seam(true) {}

 private:
  void charge(const Work& /*work*/) override {}
};

/// Of a real solve on one rank, in this process.
int count_iterations(SparsePlan plan, int n, Site site) {
  plan.problem.n = n;
  plan.problem.grid = {};
  plan.problem.sparse.device = Device::cpu;
  site.computes = true;
  plan = complete(plan, site);
  CountingSeam seam;
  Messenger messenger(0, seam.tally());
  const auto solver = make_for<Solver, ConjugateGradients>(plan.problem.precision, plan, seam, messenger);
  solver->set_up();
  solver->solve();
  if (const std::string failure = solver->check().failure; !failure.empty()) throw Refusal("matrix: " + failure);
  return solver->iterations().value_or(1);
}

/// Iterations grow as a power of the side: up to 1 for cg, and less for pcg. A file has no smaller version, so it is
/// solved itself.
int estimate_iterations(const SparsePlan& bare, const Site& site) {
  const int n = bare.problem.n;
  if (site.rows || n <= large_side) return count_iterations(bare, n, site);
  const double large = count_iterations(bare, large_side, site);
  const double power =
      std::log(large / count_iterations(bare, small_side, site)) / std::log(1.0 * large_side / small_side);
  return static_cast<int>(std::min<double>(
      max_iterations, std::round(large * std::pow(1.0 * n / large_side, std::clamp(power, 0.0, 1.0)))));
}

std::unique_ptr<Kernel> make_solver(const Problem& problem, const Site& site, bool has_multigrid) {
  const int vectors = 4 + (problem.sparse.variant == CgVariant::fused ? 1 : 0) + (has_multigrid ? 4 : 0);
  const SparsePlan bare{problem, vectors, has_multigrid};
  SparsePlan plan = complete(bare, site);
  if (const auto given = problem.sparse.iterations) {
    plan.iterations = {*given, Iterations::Source::given};
  } else if (site.computes) {
    plan.iterations = {0, Iterations::Source::counted};
  } else {
    plan.iterations = {estimate_iterations(bare, site), Iterations::Source::estimated};
  }
  return std::make_unique<SparseKernel<ConjugateGradients>>(std::move(plan));
}

}  // namespace

std::unique_ptr<Kernel> make_cg(const Problem& problem, const Site& site) { return make_solver(problem, site, false); }

std::unique_ptr<Kernel> make_pcg(const Problem& problem, const Site& site) { return make_solver(problem, site, true); }

}  // namespace joulecast
