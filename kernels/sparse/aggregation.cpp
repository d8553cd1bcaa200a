#include "kernels/sparse/aggregation.hpp"

#include <algorithm>
#include <limits>
#include <numeric>
#include <utility>

namespace joulecast {
namespace {

/// Weights are single, so that those that differ by rounding alone are equal.
struct Offer {
  float weight = -std::numeric_limits<float>::infinity();
  int row = -1;

  [[nodiscard]] bool beats(Offer other) const {
    return weight > other.weight || (weight == other.weight && row < other.row);
  }
};

/// For each row its pair, in the order of their first rows. A row without a mate is a pair by itself.
template <class Real>
std::vector<int> pair_up(const Csr<Real>& matrix) {
  const int rows = matrix.rows();
  std::vector<Real> diagonal(rows);
  for (int row = 0; row < rows; ++row)
    matrix.for_row(row, [&](int column, Real value) { diagonal[row] += column == row ? value : 0; });
  std::vector<Offer> suitors(rows);
  for (int first = 0; first < rows; ++first) {
    // A row proposes to the best neighbour that would have it, and the suitor that it displaces tries again.
    for (int row = first; row >= 0;) {
      Offer best;
      matrix.for_row(row, [&](int column, Real value) {
        const auto weight = static_cast<float>(-2 * value / (diagonal[row] + diagonal[column]));
        if (column != row && Offer{weight, column}.beats(best) && Offer{weight, row}.beats(suitors[column]))
          best = {weight, column};
      });
      row = best.row < 0 ? -1 : std::exchange(suitors[best.row], {best.weight, row}).row;
    }
  }
  std::vector<int> pair_of(rows);
  for (int row = 0, pairs = 0; row < rows; ++row) {
    const int mate = suitors[row].row;
    pair_of[row] = mate >= 0 && mate < row && suitors[mate].row == row ? pair_of[mate] : pairs++;
  }
  return pair_of;
}

int count_of(std::span<const int> indices) { return indices.empty() ? 0 : std::ranges::max(indices) + 1; }

std::vector<int> picked(const std::vector<int>& values, std::span<const int> positions) {
  std::vector<int> some(positions.size());
  std::ranges::transform(positions, some.begin(), [&](int position) { return values[position]; });
  return some;
}

/// Row i of `matrix` is added to row `row_of[i]` of the result, and column j to its column `column_of[j]`.
template <class Real>
Csr<Real> collapse(const Csr<Real>& matrix, std::span<const int> row_of, std::span<const int> column_of) {
  const int rows = count_of(row_of);
  // The members of a row, as a list from its first.
  std::vector<int> first_member(rows, -1);
  std::vector<int> next_member(matrix.rows());
  for (int row = matrix.rows() - 1; row >= 0; --row) next_member[row] = std::exchange(first_member[row_of[row]], row);
  Csr<Real> sums;
  sums.reserve(rows, matrix.entries());
  std::vector<int> last_entry(count_of(column_of), -1);
  for (int row = 0; row < rows; ++row) {
    const int start = sums.entries();
    for (int member = first_member[row]; member >= 0; member = next_member[member]) {
      matrix.for_row(member, [&](int column, Real value) {
        int& entry = last_entry[column_of[column]];
        if (entry >= start) {
          sums.values[entry] += value;
        } else {
          entry = sums.entries();
          sums.add(column_of[column], value);
        }
      });
    }
    sums.end_row();
  }
  return sums;
}

}  // namespace

template <class Real>
Aggregates<Real> aggregate(const Csr<Real>& inner) {
  Aggregates<Real> all;
  for (int round = 0; round < matching_rounds; ++round) {
    const Csr<Real>& matrix = round == 0 ? inner : all.matrix;
    std::vector<int> pair_of = pair_up(matrix);
    all.matrix = collapse(matrix, pair_of, pair_of);
    all.of_row = round == 0 ? std::move(pair_of) : picked(pair_of, all.of_row);
  }
  return all;
}

template <class Real>
Part<Real> coarse_part(const Part<Real>& fine, Aggregates<Real>& own, std::span<const int> of_ghost) {
  Part<Real> coarse;
  coarse.inner = std::move(own.matrix);
  std::vector<int> column_of;
  std::span<const int> sent_rows = fine.sent_rows;
  for (const auto& [rank, sent, received] : fine.neighbours) {
    const std::vector<int> theirs(of_ghost.begin(), of_ghost.begin() + received);
    const std::vector<int> ghosts = sorted_once(theirs);
    const std::vector<int> ours = sorted_once(picked(own.of_row, sent_rows.first(sent)));
    for (const int row : theirs)
      column_of.push_back(static_cast<int>(coarse.ghost_rows.size()) + position_in(ghosts, row));
    coarse.neighbours.push_back({rank, static_cast<int>(ours.size()), static_cast<int>(ghosts.size())});
    coarse.ghost_rows.append_range(ghosts);
    coarse.sent_rows.append_range(ours);
    of_ghost = of_ghost.subspan(received);
    sent_rows = sent_rows.subspan(sent);
  }
  std::vector<int> row_of = picked(own.of_row, fine.border);
  coarse.border = sorted_once(row_of);
  for (int& row : row_of) row = position_in(coarse.border, row);
  coarse.outer = collapse(fine.outer, row_of, column_of);
  return coarse;
}

template Aggregates<double> aggregate(const Csr<double>&);
template Aggregates<float> aggregate(const Csr<float>&);
template Part<double> coarse_part(const Part<double>&, Aggregates<double>&, std::span<const int>);
template Part<float> coarse_part(const Part<float>&, Aggregates<float>&, std::span<const int>);

}  // namespace joulecast
