// Every kernel. This header needs no MPI, so that programs that only name kernels can include it.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>

#include "sim/model/problem.hpp"

// KERNEL(name, function that makes it, the other members of KernelName)
#define JOULECAST_KERNELS(KERNEL)                                                                                     \
  KERNEL("ime", make_ime, .grid = GridShape::square)                                                                  \
  KERNEL("ime-columns", make_ime_columns, .grid = GridShape::one_row)                                                 \
  KERNEL(                                                                                                             \
      "ime-blocked", make_ime_blocked, .has_block = true,                                                             \
      .caveat =                                                                                                       \
          "is not the published algorithm: it blocks IMe's levels into matrix products. Like IMe, it does not pivot") \
  KERNEL("pdgesv", make_pdgesv, .has_block = true)                                                                    \
  KERNEL("pdgemm", make_pdgemm, .task = Task::multiply, .has_block = true)                                            \
  KERNEL("pdgemm-daemon", make_pdgemm_daemon, .task = Task::multiply, .has_block = true, .has_tuning = true)          \
  KERNEL("spmv", make_spmv, .task = Task::sparse_product, .grid = GridShape::box)                                     \
  KERNEL("cg", make_cg, .task = Task::sparse_solve, .grid = GridShape::box)                                           \
  KERNEL("pcg", make_pcg, .task = Task::sparse_solve, .grid = GridShape::box)

namespace joulecast {

/// Kernels with the same task can be compared with each other.
enum class Task : std::uint8_t { solve, multiply, sparse_product, sparse_solve };

enum class GridShape : std::uint8_t { any, square, one_row, box };

struct KernelName {
  std::string_view name;
  Task task = Task::solve;
  GridShape grid = GridShape::any;
  bool has_block = false;
  bool has_tuning = false;
  std::string_view caveat{};  // follows its name wherever its figures are shown

  [[nodiscard]] constexpr bool is_sparse() const { return task >= Task::sparse_product; }
};

#define JOULECAST_KERNEL_NAME(word, make, ...) KernelName{.name = word, __VA_ARGS__},
inline constexpr std::array kernel_names{JOULECAST_KERNELS(JOULECAST_KERNEL_NAME)};

/// `name` must be in the list.
constexpr const KernelName& kernel_named(std::string_view name) {
  return *std::ranges::find(kernel_names, name, &KernelName::name);
}

/// The rows of a file are cut into runs.
inline GridShape grid_shape(const Problem& problem) {
  return problem.sparse.matrix.empty() ? kernel_named(problem.kernel).grid : GridShape::one_row;
}

/// Where the user gives none.
inline Grid usual_grid(const Problem& problem, int ranks) {
  if (grid_shape(problem) == GridShape::box) return cubest_grid(ranks);
  return grid_shape(problem) == GridShape::one_row ? Grid{1, ranks} : squarest_grid(ranks);
}

inline bool has_usual_grid(const Problem& problem) { return problem.grid == usual_grid(problem, problem.grid.ranks()); }

/// Whether rounding has left the true residual of a solve well above what was asked for.
inline bool misses_tolerance(const Problem& problem, double residual) {
  return kernel_named(problem.kernel).task == Task::sparse_solve && !problem.sparse.iterations &&
         residual > 2 * problem.sparse.tolerance;
}

inline double unknowns_of(const Problem& problem) {
  const double n = problem.n;
  return grid_shape(problem) == GridShape::box ? n * n * n : n;
}

}  // namespace joulecast
