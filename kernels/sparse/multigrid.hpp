// A V-cycle of aggregation multigrid, with 4 l1-Jacobi sweeps before and after each coarser level, and 20 on the
// coarsest. It is symmetric and positive definite if the matrix is.
#pragma once

#include <deque>
#include <vector>

#include "kernels/sparse/hierarchy.hpp"
#include "kernels/sparse/operator.hpp"
#include "kernels/sparse/team.hpp"

namespace joulecast {

inline constexpr int level_vectors = 5;

/// A row's entry in the numbering of all ranks.
struct GlobalEntry {
  int row;
  int column;
  double value;
};

/// Of a part whose ranks' rows begin at `starts`, row by row.
template <class Real>
std::vector<GlobalEntry> global_entries(const Part<Real>& part, std::span<const long> starts, int rank);

/// The entries must come row by row.
template <class Real>
Part<Real> whole_part(std::span<const GlobalEntry> entries, long rows);

template <class Real>
class Multigrid {
 public:
  using Vector = std::vector<Real>;

  /// Keeps references to all arguments. `expected` is read only where arithmetic is skipped.
  Multigrid(Operator<Real>& fine, Team& team, const Hierarchy& expected);

  /// Collective.
  void set_up();

  /// Collective: z is about the inverse of the matrix times r.
  void apply(const Vector& r, Vector& z);

 private:
  struct Level {
    Operator<Real>* matrix;
    Vector inverse_norms{};
    std::vector<int> aggregate_of{};
    Vector scratch{};
    Vector coarse_b{};  // before a gather, of this rank's subtree
    Vector coarse_x{};
  };

  template <class Source>
  void add_level(Source source);
  void prepare_smoother(Level& level);
  /// Collective. Adds a level, and returns false if that is a gathered one.
  bool coarsen_spread(std::size_t index);
  void gather(const Part<Real>& part);
  /// Returns whether there is a yet coarser level to make.
  bool coarsen_gathered(std::size_t index);
  void cycle(std::size_t index, const Vector& b, Vector& x);
  void smooth(Level& level, const Vector& b, Vector& x, int count);
  [[nodiscard]] bool computes() const { return levels_.front().matrix->work().computes(); }
  [[nodiscard]] const Hierarchy& plan() const { return computes() ? found_ : expected_; }

  Team& team_;
  const Hierarchy& expected_;
  Hierarchy found_;  // its starts only
  std::deque<Operator<Real>> coarse_;
  std::deque<Level> levels_;
  std::size_t spread_levels_ = 0;
};

}  // namespace joulecast
