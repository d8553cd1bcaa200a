#include "kernels/scalapack_kernel.hpp"

#include <fmt/core.h>

#include <climits>
#include <utility>

namespace joulecast {
namespace {

/// The rows and columns of the largest share, which is the first rank's.
std::pair<double, double> largest_share(const Problem& problem) {
  return {BlockCyclic{problem.block, problem.grid.rows, 0}.count_below(problem.n),
          BlockCyclic{problem.block, problem.grid.columns, 0}.count_below(problem.n)};
}

}  // namespace

ScalapackKernel::ScalapackKernel(const Problem& problem, Facts facts) : Kernel(std::move(facts)), problem_(problem) {
  const auto [rows, columns] = largest_share(problem);
  if (std::max(rows, columns) * problem.block * word_size(problem.precision) > INT_MAX) {
    throw Refusal("memory: a panel would exceed MPI's 2 GiB message limit; use a smaller block or more ranks");
  }
}

Bytes ScalapackKernel::memory_for(const Problem& problem, int matrices) {
  const auto [rows, columns] = largest_share(problem);
  const double panels = (rows + columns) * std::min(problem.block, problem.n);
  return Bytes((matrices * rows * columns + panels) * word_size(problem.precision));
}

std::optional<std::string> ScalapackKernel::solver_limit() const {
  const auto [rows, columns] = largest_share(problem_);
  if (rows * columns <= INT_MAX) return std::nullopt;
  return "memory: ScaLAPACK's 32-bit indices end at 2^31 entries per rank; use more ranks";
}

BlacsGrid::BlacsGrid(const Problem& problem, Machine& machine, int rank)
    : machine_(machine),
      n_(problem.n),
      rows_{problem.block, problem.grid.rows, rank / problem.grid.columns},
      columns_{problem.block, problem.grid.columns, rank % problem.grid.columns} {
  call("Cblacs_get", -1, 0, &context_);
  call("Cblacs_gridinit", &context_, "Row-major", problem.grid.rows, problem.grid.columns);
}

BlacsGrid::~BlacsGrid() {
  call("Cblacs_gridexit", context_);
  call("Cblacs_exit", 1);  // 1: leave MPI running
}

}  // namespace joulecast
