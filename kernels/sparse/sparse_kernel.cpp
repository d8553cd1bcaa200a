#include "kernels/sparse/sparse_kernel.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

namespace joulecast {
namespace {

/// Of the matrix. The first round of matching has a copy of up to its size, and later ones and the levels less.
constexpr double multigrid_share = 1;

template <class Real>
Operator<Real> operator_of(const SparsePlan& plan, Seam& seam, Messenger& messenger) {
  const SparseWork work(seam, precision_of<Real>, plan.problem.sparse.device);
  if (!seam.computes()) return {work, messenger, plan.vectors, plan.hierarchy.spread.front()[messenger.rank()]};
  Part<Real> part;
  plan.system->load(messenger.rank(), part);
  return {work, messenger, plan.vectors, std::move(part)};
}

}  // namespace

SparsePlan complete(SparsePlan plan, const Site& site) {
  const Problem& problem = plan.problem;
  plan.system = make_sparse_system(problem, site.rows);
  const Shape largest = plan.system->largest();
  Bytes needed = footprint(problem.precision, largest, plan.vectors);
  if (plan.has_multigrid) needed += product_bytes(problem.precision, largest.rows, largest.entries()) * multigrid_share;
  if (problem.sparse.device == Device::gpu && needed > site.gpu_memory) {
    throw Refusal(
        fmt::format("memory: needs {:.4g} GiB on a GPU, which has {:.4g} GiB; use more ranks or a smaller problem",
                    needed.value / 0x1p30, site.gpu_memory.value / 0x1p30));
  }
  if (largest.entries() > most_entries) {
    throw Refusal(
        fmt::format("rank count: a rank would hold {:.3g} entries, and its 32-bit indices allow {:.3g}; use more ranks",
                    static_cast<double>(largest.entries()), static_cast<double>(most_entries)));
  }
  if (site.wants_solution && unknowns_of(problem) > max_order)
    throw Refusal(fmt::format("--solution: a file may have {} rows at most", max_order));
  plan.wants_solution = site.wants_solution;
  // The check holds two more vectors, in double precision.
  plan.memory_per_rank = needed + Bytes(16) * static_cast<double>(largest.rows);
  if (!site.computes) plan.hierarchy = plan.system->hierarchy(plan.has_multigrid);
  return plan;
}

Kernel::Facts facts_of(const SparsePlan& plan) {
  const bool is_solver = kernel_named(plan.problem.kernel).task == Task::sparse_solve;
  return {plan.problem.sparse.device == Device::gpu ? WorkClass::gpu_sparse : WorkClass::sparse,
          {},
          plan.memory_per_rank,
          {{.steps = plan.has_multigrid ? 1 : 0, .is_uniform = true, .is_setup = plan.has_multigrid},
           {.steps = is_solver ? 1 : 0, .is_uniform = true},
           {.steps = plan.iterations.count,
            .settling = is_solver ? 0 : rings_settle,
            .is_uniform = true,
            .is_long = plan.has_multigrid}},
          std::nullopt,
          plan.iterations};
}

template <class Real>
SparseRank<Real>::SparseRank(const SparsePlan& shared, Seam& seam, Messenger& messenger)
    : plan(shared), team(messenger, shared.problem.grid.ranks()), matrix(operator_of<Real>(shared, seam, messenger)) {}

template <class Real>
double SparseRank<Real>::norm(const Vector& x) {
  return std::sqrt(team.sum(std::array{Loops<Real>::dot(x, x)})[0]);
}

template <class Real>
double SparseRank<Real>::distance(const Vector& x, const std::vector<double>& other) {
  double sum = 0;
  for (std::size_t row = 0; row < x.size(); ++row) sum += (x[row] - other[row]) * (x[row] - other[row]);
  return std::sqrt(team.sum(std::array{sum})[0]);
}

template <class Real>
double SparseRank<Real>::rounding_of_product(const Vector& x) {
  // The norm of each rank's largest row is at least the largest of all.
  return std::numeric_limits<Real>::epsilon() * norm({std::ranges::max(matrix.row_norms())}) * norm(x);
}

template <class Real>
std::vector<double> SparseRank<Real>::solution(const Vector& x) {
  if (!plan.wants_solution) return {};
  std::vector<double> counts(team.size());
  counts[team.rank()] = static_cast<double>(x.size());
  team.sum(counts, team.size());
  std::vector<long> starts{0};
  for (const double count : counts) starts.push_back(starts.back() + std::lround(count));
  std::vector<double> all(x.begin(), x.end());
  all.resize(team.held(starts));
  team.gather(all, starts);
  return team.rank() == 0 ? plan.system->in_order(std::move(all)) : std::vector<double>();
}

template class SparseRank<double>;
template class SparseRank<float>;

}  // namespace joulecast
