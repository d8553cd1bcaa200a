// Poisson's equation on a cube of n points a side, with zero on its boundary. A row has 6 or 26 on the diagonal, and -1
// for each neighbour of its point. Each rank holds a box of points, with x running fastest.
//
// b is A times the manufactured solution u(x, 1) u(y, 2) u(z, 3), where u(t, k) = t (1 - t) exp(k t), and point i of a
// side lies at (i + 1) / (n + 1).
#pragma once

#include <array>
#include <vector>

#include "kernels/sparse/part.hpp"
#include "sim/model/problem.hpp"

namespace joulecast {

class Poisson {
 public:
  using Triple = std::array<int, 3>;

  /// The grid's rows, columns and layers divide x, y and z. None may be more than `n`.
  Poisson(int n, int stencil, Grid grid) : n_(n), stencil_(stencil), ranks_{grid.rows, grid.columns, grid.layers} {}

  /// From arithmetic alone. After aggregates of 2^`halvings` points were formed on each rank, it is exact where they
  /// divide the boxes, and close otherwise.
  [[nodiscard]] Shape shape(int rank, int halvings = 0) const;

  /// The same for all ranks' aggregates of 2^`spread` points on one rank, which goes on to 2^`halvings`.
  [[nodiscard]] Shape gathered_shape(int spread, int halvings) const;

  template <class Real>
  [[nodiscard]] Part<Real> part(int rank) const;

  [[nodiscard]] std::vector<double> solution(int rank) const;
  /// From the stencil itself, so that it checks the part and its messages.
  [[nodiscard]] std::vector<double> right_hand_side(int rank) const;

  /// Takes the vectors of all ranks one after another, and returns their entries in the order of the whole cube.
  [[nodiscard]] std::vector<double> in_order(const std::vector<double>& by_rank) const;

 private:
  using Extents = std::array<double, 3>;

  [[nodiscard]] Triple position_of(int rank) const;
  [[nodiscard]] int rank_at(Triple position) const;
  /// Along an axis, the first point of the ranks at `position`. The first ranks have the largest boxes.
  [[nodiscard]] int first_point(int axis, int position) const;
  [[nodiscard]] Extents extents(Triple position) const;
  [[nodiscard]] Shape shape_of(Extents extents) const;
  [[nodiscard]] std::vector<Triple> offsets() const;
  [[nodiscard]] std::array<std::vector<double>, 3> factors() const;
  template <class Visit>
  void for_each_point(int rank, const Visit& visit) const;

  int n_;
  int stencil_;
  Triple ranks_;
};

}  // namespace joulecast
