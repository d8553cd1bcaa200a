#include "kernels/scalapack_kernel.hpp"

#include <climits>
#include <utility>

namespace joulecast {

ScalapackKernel::ScalapackKernel(const Problem& problem, Facts facts) : Kernel(std::move(facts)), problem_(problem) {
  require_sendable_panels(problem);
}

std::optional<std::string> ScalapackKernel::solver_limit() const {
  const MatrixLayout largest(problem_, 0);
  if (long{largest.height} * largest.width <= INT_MAX) return std::nullopt;
  return "memory: ScaLAPACK's 32-bit indices end at 2^31 entries per rank; use more ranks";
}

BlacsGrid::BlacsGrid(const Problem& problem, Machine& machine, int rank)
    : MatrixLayout(problem, rank), machine_(machine) {
  call("Cblacs_get", -1, 0, &context_);
  call("Cblacs_gridinit", &context_, "Row-major", problem.grid.rows, problem.grid.columns);
}

BlacsGrid::~BlacsGrid() {
  call("Cblacs_gridexit", context_);
  call("Cblacs_exit", 1);  // 1: leave MPI running
}

}  // namespace joulecast
