#include "kernels/sparse/poisson.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>

namespace joulecast {
namespace {

using Extents = std::array<double, 3>;

long whole(double count) { return std::lround(std::ceil(count - 1e-6)); }

/// Matching joins points along the axis on which they are closest, as long as that has more than one. `largest` decides
/// for all boxes, so that neighbours agree on their common faces.
Extents halved(Extents box, Extents largest, int halvings) {
  std::array<int, 3> done{};
  for (int turn = 0; turn < halvings; ++turn) {
    const int axis =
        std::ranges::min({0, 1, 2}, {}, [&](int each) { return largest[each] > 1 ? done[each] : halvings; });
    ++done[axis];
    largest[axis] /= 2;
    box[axis] = std::max(1.0, box[axis] / 2);
  }
  return box;
}

}  // namespace

Poisson::Triple Poisson::position_of(int rank) const {
  return {rank / ranks_[2] / ranks_[1], rank / ranks_[2] % ranks_[1], rank % ranks_[2]};
}

int Poisson::rank_at(Triple position) const {
  return (position[0] * ranks_[1] + position[1]) * ranks_[2] + position[2];
}

int Poisson::first_point(int axis, int position) const {
  return n_ / ranks_[axis] * position + std::min(position, n_ % ranks_[axis]);
}

Extents Poisson::extents(Triple position) const {
  Extents box{};
  for (int axis = 0; axis < 3; ++axis)
    box[axis] = first_point(axis, position[axis] + 1) - first_point(axis, position[axis]);
  return box;
}

std::vector<Poisson::Triple> Poisson::offsets() const {
  std::vector<Triple> all;
  for (int index = 0; index < 27; ++index) {
    const Triple offset = {index % 3 - 1, index / 3 % 3 - 1, index / 9 - 1};
    if (stencil_ == 27 || std::abs(offset[0]) + std::abs(offset[1]) + std::abs(offset[2]) <= 1) all.push_back(offset);
  }
  return all;
}

Shape Poisson::shape_of(Extents extents) const {
  const auto [x, y, z] = extents;
  return {whole(x * y * z), whole(stencil_ == 27 ? (3 * x - 2) * (3 * y - 2) * (3 * z - 2)
                                                 : 7 * x * y * z - 2 * (x * y + y * z + z * x))};
}

Shape Poisson::shape(int rank, int halvings) const {
  const Triple own = position_of(rank);
  const Extents box = halved(extents(own), extents({}), halvings);
  Shape shape = shape_of(box);
  double inside = 1;
  for (int axis = 0; axis < 3; ++axis)
    inside *= std::max(0.0, box[axis] - (own[axis] > 0 ? 1 : 0) - (own[axis] + 1 < ranks_[axis] ? 1 : 0));
  shape.border_rows = shape.rows - whole(inside);
  for (const Triple offset : offsets()) {
    Triple other{};
    double points = offset == Triple{} ? 0 : 1;
    double entries = 1;
    for (int axis = 0; axis < 3; ++axis) {
      other[axis] = own[axis] + offset[axis];
      if (other[axis] < 0 || other[axis] == ranks_[axis]) points = 0;
      if (offset[axis] != 0) continue;
      points *= box[axis];
      entries *= stencil_ == 27 ? 3 * box[axis] - 2 : box[axis];
    }
    if (points == 0) continue;
    shape.outer_entries += whole(entries);
    const auto count = static_cast<int>(whole(points));
    shape.neighbours.push_back({rank_at(other), count, count});
  }
  std::ranges::sort(shape.neighbours, {}, &Neighbour::rank);
  return shape;
}

Shape Poisson::gathered_shape(int spread, int halvings) const {
  Extents cube{};
  for (int axis = 0; axis < 3; ++axis) {
    for (Triple position{}; position[axis] < ranks_[axis]; ++position[axis])
      cube[axis] += halved(extents(position), extents({}), spread)[axis];
  }
  return shape_of(halved(cube, cube, halvings - spread));
}

template <class Visit>
void Poisson::for_each_point(int rank, const Visit& visit) const {
  const auto [i, j, k] = position_of(rank);
  for (int z = first_point(2, k), z_end = first_point(2, k + 1); z < z_end; ++z) {
    for (int y = first_point(1, j), y_end = first_point(1, j + 1); y < y_end; ++y) {
      for (int x = first_point(0, i), x_end = first_point(0, i + 1); x < x_end; ++x) visit(x, y, z);
    }
  }
}

template <class Real>
Part<Real> Poisson::part(int rank) const {
  struct Coordinate {
    int position = -1;  // of the ranks that hold it; none on the boundary
    int local = 0;
    int extent = 0;
  };
  std::array<std::vector<Coordinate>, 3> sides;
  for (int axis = 0; axis < 3; ++axis) {
    sides[axis].resize(n_ + 2);
    for (int position = 0; position < ranks_[axis]; ++position) {
      const int first = first_point(axis, position);
      const int extent = first_point(axis, position + 1) - first;
      for (int local = 0; local < extent; ++local) sides[axis][first + local + 1] = {position, local, extent};
    }
  }
  const Shape size = shape(rank);
  const std::vector<Triple> stencil = offsets();
  PartBuilder<Real> builder(rank, size.rows, size.inner_entries);
  for_each_point(rank, [&](int x, int y, int z) {
    for (const auto& [dx, dy, dz] : stencil) {
      const Coordinate& i = sides[0][x + dx + 1];
      const Coordinate& j = sides[1][y + dy + 1];
      const Coordinate& k = sides[2][z + dz + 1];
      if (i.position < 0 || j.position < 0 || k.position < 0) continue;
      const int owner = rank_at({i.position, j.position, k.position});
      builder.add({owner, (k.local * j.extent + j.local) * i.extent + i.local},
                  dx == 0 && dy == 0 && dz == 0 ? stencil_ - 1 : -1);
      builder.used_by(owner);
    }
    builder.end_row();
  });
  return builder.finish();
}

/// Each has the boundary's zero at both ends.
std::array<std::vector<double>, 3> Poisson::factors() const {
  std::array<std::vector<double>, 3> all;
  for (int axis = 0; axis < 3; ++axis) {
    for (int i = 0; i <= n_ + 1; ++i) {
      const double t = i / (n_ + 1.0);
      all[axis].push_back(t * (1 - t) * std::exp((axis + 1) * t));
    }
  }
  return all;
}

std::vector<double> Poisson::solution(int rank) const {
  const auto u = factors();
  std::vector<double> values;
  values.reserve(shape(rank).rows);
  for_each_point(rank, [&](int x, int y, int z) { values.push_back(u[0][x + 1] * u[1][y + 1] * u[2][z + 1]); });
  return values;
}

std::vector<double> Poisson::right_hand_side(int rank) const {
  const auto u = factors();
  std::vector<double> values;
  values.reserve(shape(rank).rows);
  for_each_point(rank, [&](int x, int y, int z) {
    const Extents at = {u[0][x + 1], u[1][y + 1], u[2][z + 1]};
    const Extents beside = {u[0][x] + u[0][x + 2], u[1][y] + u[1][y + 2], u[2][z] + u[2][z + 2]};
    const double own = at[0] * at[1] * at[2];
    const double others = stencil_ == 27
                              ? (at[0] + beside[0]) * (at[1] + beside[1]) * (at[2] + beside[2]) - own
                              : beside[0] * at[1] * at[2] + at[0] * beside[1] * at[2] + at[0] * at[1] * beside[2];
    values.push_back((stencil_ - 1) * own - others);
  });
  return values;
}

std::vector<double> Poisson::in_order(const std::vector<double>& by_rank) const {
  std::vector<double> values(by_rank.size());
  auto next = by_rank.begin();
  for (int rank = 0; next != by_rank.end(); ++rank)
    for_each_point(rank, [&](int x, int y, int z) { values[(long{z} * n_ + y) * n_ + x] = *next++; });
  return values;
}

template Part<double> Poisson::part(int) const;
template Part<float> Poisson::part(int) const;

}  // namespace joulecast
