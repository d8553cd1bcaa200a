#include "kernels/sparse/part.hpp"

#include <map>
#include <utility>

namespace joulecast {

template <class Real>
Part<Real> PartBuilder<Real>::finish() {
  const std::vector<Place> ghosts = sorted_once(outer_columns_);
  std::ranges::transform(outer_columns_, part_.outer.columns.begin(),
                         [&](Place column) { return position_in(ghosts, column); });
  std::map<int, Neighbour> neighbours;
  for (const Place ghost : ghosts) {
    ++neighbours[ghost.rank].received;
    part_.ghost_rows.push_back(ghost.row);
  }
  for (const Place use : sorted_once(std::move(uses_))) {
    ++neighbours[use.rank].sent;
    part_.sent_rows.push_back(use.row);
  }
  for (const auto& [rank, counts] : neighbours) part_.neighbours.push_back({rank, counts.sent, counts.received});
  return std::move(part_);
}

template <class Real>
Part<Real> part_of(const FileRows& file, std::span<const int> bounds, int rank) {
  const auto place_of = [&](int row) {
    const bool is_own = row >= bounds[rank] && row < bounds[rank + 1];
    const int owner = is_own ? rank : static_cast<int>(std::ranges::upper_bound(bounds, row) - bounds.begin()) - 1;
    return Place{owner, row - bounds[owner]};
  };
  const int first = bounds[rank] - file.first;
  const int end = bounds[rank + 1] - file.first;
  const Csr<double>& users = file.transposed.rows() > 0 ? file.transposed : file.rows;
  PartBuilder<Real> builder(rank, end - first, file.rows.starts[end] - file.rows.starts[first]);
  for (int row = first; row < end; ++row) {
    file.rows.for_row(row, [&](int column, double value) { builder.add(place_of(column), value); });
    users.for_row(row, [&](int user, double /*value*/) { builder.used_by(place_of(user).rank); });
    builder.end_row();
  }
  return builder.finish();
}

template class PartBuilder<double>;
template class PartBuilder<float>;
template Part<double> part_of(const FileRows&, std::span<const int>, int);
template Part<float> part_of(const FileRows&, std::span<const int>, int);

}  // namespace joulecast
