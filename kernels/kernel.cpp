#include "kernels/kernel.hpp"

#include <fmt/core.h>

#include <cmath>

namespace joulecast {
namespace {

void require_grid(const Problem& problem, int ranks) {
  const Grid grid = problem.grid;
  if (grid.ranks() != ranks) {
    throw Refusal(fmt::format("rank count: a {}x{}{} grid needs {} ranks", grid.rows, grid.columns,
                              grid.layers > 1 ? fmt::format("x{}", grid.layers) : "", grid.ranks()));
  }
  const GridShape shape = grid_shape(problem);
  if (shape != GridShape::box && grid.layers > 1)
    throw Refusal("rank count: only a stencil takes a grid with three sides");
  if (shape == GridShape::one_row && grid.rows != 1) {
    throw Refusal(fmt::format("rank count: {} needs the grid 1x{}", problem.kernel, ranks));
  }
  if (shape != GridShape::square || grid.rows == grid.columns) return;
  const int side = static_cast<int>(std::sqrt(ranks));
  if (side * side == ranks)
    throw Refusal(fmt::format("rank count: {0} needs the square grid {1}x{1}", problem.kernel, side));
  throw Refusal(fmt::format("rank count: {} needs a square number of ranks such as {} or {}", problem.kernel,
                            side * side, (side + 1) * (side + 1)));
}

}  // namespace

std::unique_ptr<Kernel> make_kernel(const Problem& problem, int ranks, const Site& site) {
#define MAKE_IF_NAMED(name, make, ...) \
  if (problem.kernel == (name)) {      \
    require_grid(problem, ranks);      \
    return make(problem, site);        \
  }
  JOULECAST_KERNELS(MAKE_IF_NAMED)
  throw std::invalid_argument("no kernel is called " + problem.kernel);
}

}  // namespace joulecast
