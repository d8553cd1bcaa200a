#include "kernels/kernel.hpp"

#include <fmt/core.h>

namespace joulecast {

std::unique_ptr<Kernel> make_kernel(const Problem& problem, int ranks) {
  const Grid grid = problem.grid;
  if (grid.ranks() != ranks) {
    throw Refusal(fmt::format("rank count: a {}x{} grid needs {} ranks", grid.rows, grid.columns, grid.ranks()));
  }
#define MAKE_IF_NAMED(name, make, ...) \
  if (problem.kernel == (name)) return make(problem);
  JOULECAST_KERNELS(MAKE_IF_NAMED)
  throw std::invalid_argument("no kernel is called " + problem.kernel);
}

}  // namespace joulecast
