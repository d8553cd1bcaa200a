// The rows of a sparse matrix that one rank holds. Entries of x that they need from other ranks are ghosts.
#pragma once

#include <algorithm>
#include <compare>
#include <span>
#include <vector>

#include "sim/model/csr.hpp"

namespace joulecast {

/// Counts are in entries of a vector.
struct Neighbour {
  int rank;
  int sent;
  int received;

  friend bool operator==(const Neighbour&, const Neighbour&) = default;
};

/// All of a part that its work and messages depend on.
struct Shape {
  long rows = 0;
  long inner_entries = 0;
  long border_rows = 0;
  long outer_entries = 0;
  std::vector<Neighbour> neighbours{};  // by rank

  [[nodiscard]] long entries() const { return inner_entries + outer_entries; }
  [[nodiscard]] long total(int Neighbour::* count) const {
    long sum = 0;
    for (const Neighbour& neighbour : neighbours) sum += neighbour.*count;
    return sum;
  }
  friend bool operator==(const Shape&, const Shape&) = default;
};

template <class Real>
struct Part {
  Csr<Real> inner;  // the columns of this rank's own rows
  Csr<Real> outer;  // those of ghosts, for the rows in `border` only
  std::vector<int> border;
  std::vector<Neighbour> neighbours;
  std::vector<int> sent_rows;   // neighbour by neighbour, in order
  std::vector<int> ghost_rows;  // likewise, as the neighbours number them

  [[nodiscard]] Shape shape() const {
    return {inner.rows(), inner.entries(), outer.rows(), outer.entries(), neighbours};
  }
};

/// A row or a column, by the rank that holds it.
struct Place {
  int rank;
  int row;

  friend auto operator<=>(const Place&, const Place&) = default;
};

/// Makes a part row by row, without any messages.
template <class Real>
class PartBuilder {
 public:
  PartBuilder(int rank, long rows, long entries) : rank_(rank) { part_.inner.reserve(rows, entries); }

  void add(Place column, double value) {
    if (column.rank == rank_) {
      part_.inner.add(column.row, static_cast<Real>(value));
    } else {
      part_.outer.add(0, static_cast<Real>(value));
      outer_columns_.push_back(column);
    }
  }

  /// Notes that a row of that rank has an entry in the column of the present row.
  void used_by(int rank) {
    if (rank != rank_) uses_.push_back({rank, part_.inner.rows()});
  }

  void end_row() {
    if (part_.outer.entries() > part_.outer.starts.back()) {
      part_.border.push_back(part_.inner.rows());
      part_.outer.end_row();
    }
    part_.inner.end_row();
  }

  Part<Real> finish();

 private:
  int rank_;
  Part<Real> part_;
  std::vector<Place> outer_columns_;
  std::vector<Place> uses_;
};

/// The part of `rank`, if the rows of rank r start at `bounds[r]`. `file` must hold them.
template <class Real>
Part<Real> part_of(const FileRows& file, std::span<const int> bounds, int rank);

template <class Value>
std::vector<Value> sorted_once(std::vector<Value> values) {
  std::ranges::sort(values);
  values.erase(std::ranges::unique(values).begin(), values.end());
  return values;
}

template <class Value>
int position_in(const std::vector<Value>& sorted, const Value& value) {
  return static_cast<int>(std::ranges::lower_bound(sorted, value) - sorted.begin());
}

}  // namespace joulecast
