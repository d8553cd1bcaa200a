#include "kernels/sparse/multigrid.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "kernels/sparse/aggregation.hpp"

namespace joulecast {
namespace {

constexpr int sweeps = 4;
constexpr int coarsest_sweeps = 20;
constexpr Pass first_sweep{1, 3};
constexpr Pass restriction{1, 1.75};  // a word and an index for each row, and two words for eight
constexpr Pass prolongation{1, 2.625};

}  // namespace

template <class Real>
std::vector<GlobalEntry> global_entries(const Part<Real>& part, std::span<const long> starts, int rank) {
  std::vector<int> ghost_columns;
  for (const Neighbour& neighbour : part.neighbours) {
    for (int i = 0; i < neighbour.received; ++i)
      ghost_columns.push_back(static_cast<int>(starts[neighbour.rank]) + part.ghost_rows[ghost_columns.size()]);
  }
  const auto first = static_cast<int>(starts[rank]);
  std::vector<GlobalEntry> entries;
  for (int row = 0, border = 0; row < part.inner.rows(); ++row) {
    part.inner.for_row(row, [&](int column, Real value) { entries.push_back({first + row, first + column, value}); });
    if (border == part.outer.rows() || part.border[border] != row) continue;
    part.outer.for_row(border++,
                       [&](int ghost, Real value) { entries.push_back({first + row, ghost_columns[ghost], value}); });
  }
  return entries;
}

template <class Real>
Part<Real> whole_part(std::span<const GlobalEntry> entries, long rows) {
  Part<Real> part;
  auto next = entries.begin();
  for (int row = 0; row < rows; ++row) {
    for (; next != entries.end() && next->row == row; ++next)
      part.inner.add(next->column, static_cast<Real>(next->value));
    part.inner.end_row();
  }
  return part;
}

template <class Real>
Multigrid<Real>::Multigrid(Operator<Real>& fine, Team& team, const Hierarchy& expected)
    : team_(team), expected_(expected), levels_{{&fine}} {
  if (computes()) return;
  // A step may come without the set-up before it.
  spread_levels_ = expected.spread.size() - 1;
  for (std::size_t index = 1; index < spread_levels_; ++index) add_level(expected.spread[index][team.rank()]);
  if (team.rank() != 0) return;
  for (const Shape& shape : expected.gathered) add_level(shape);
}

template <class Real>
template <class Source>
void Multigrid<Real>::add_level(Source source) {
  levels_.push_back(
      {&coarse_.emplace_back(levels_.front().matrix->work(), team_.messenger(), level_vectors, std::move(source))});
}

template <class Real>
void Multigrid<Real>::set_up() {
  std::size_t index = 0;
  while (coarsen_spread(index++)) {
  }
  spread_levels_ = index;
  if (team_.rank() != 0) return;
  while (coarsen_gathered(index++)) {
  }
  prepare_smoother(levels_.back());
}

template <class Real>
void Multigrid<Real>::prepare_smoother(Level& level) {
  level.matrix->work().setup(level.matrix->shape());
  level.inverse_norms = level.matrix->row_norms();
  for (Real& each : level.inverse_norms) each = 1 / each;
  level.scratch = level.matrix->vector();
}

template <class Real>
bool Multigrid<Real>::coarsen_spread(std::size_t index) {
  Level& level = levels_[index];
  prepare_smoother(level);
  Aggregates<Real> own = aggregate(level.matrix->part().inner);
  const std::vector<int> of_ghost = level.matrix->of_ghosts(own.of_row);
  const auto [fine_rows, coarse_rows] =
      team_.sum(std::array<double, 2>{static_cast<double>(own.of_row.size()), 1.0 * own.matrix.rows()});
  if (!computes()) {
    if (index + 1 == spread_levels_) gather({});
    return index + 1 < spread_levels_;
  }
  Part<Real> coarse = coarse_part(level.matrix->part(), own, of_ghost);
  level.aggregate_of = std::move(own.of_row);
  const bool is_gathered = Coarsening{std::lround(fine_rows), std::lround(coarse_rows)}.is_gathered(team_.size());
  long held = coarse.inner.rows();
  if (is_gathered) {
    gather(coarse);
    held = team_.held(found_.row_starts);
  } else {
    add_level(std::move(coarse));
  }
  level.coarse_b = level.coarse_x = Vector(held);
  return !is_gathered;
}

template <class Real>
void Multigrid<Real>::gather(const Part<Real>& part) {
  std::vector<double> counts(computes() ? 2 * team_.size() : 0);
  if (computes()) {
    counts[2 * team_.rank()] = part.inner.rows();
    counts[2 * team_.rank() + 1] = static_cast<double>(part.shape().entries());
  }
  team_.sum(counts, 2 * team_.size());
  found_.row_starts = found_.entry_starts = {0};
  for (std::size_t i = 0; i < counts.size(); i += 2) {
    found_.row_starts.push_back(found_.row_starts.back() + std::lround(counts[i]));
    found_.entry_starts.push_back(found_.entry_starts.back() + std::lround(counts[i + 1]));
  }
  std::vector<GlobalEntry> entries = global_entries(part, plan().row_starts, team_.rank());
  if (computes()) entries.resize(team_.held(found_.entry_starts));
  team_.gather(entries, plan().entry_starts);
  if (computes() && team_.rank() == 0) add_level(whole_part<Real>(entries, found_.row_starts.back()));
}

template <class Real>
bool Multigrid<Real>::coarsen_gathered(std::size_t index) {
  Level& level = levels_[index];
  prepare_smoother(level);
  if (!computes()) return index + 2 < levels_.size();
  Aggregates<Real> own = aggregate(level.matrix->part().inner);
  const Coarsening step{level.matrix->shape().rows, own.matrix.rows()};
  add_level(coarse_part(level.matrix->part(), own, {}));
  level.aggregate_of = std::move(own.of_row);
  level.coarse_b = level.coarse_x = Vector(step.coarse_rows);
  return !step.is_coarsest();
}

template <class Real>
void Multigrid<Real>::apply(const Vector& r, Vector& z) {
  cycle(0, r, z);
}

template <class Real>
void Multigrid<Real>::smooth(Level& level, const Vector& b, Vector& x, int count) {
  for (int sweep = 0; sweep < count; ++sweep) {
    level.matrix->apply({Form::sweep, x, level.scratch, &b, &level.inverse_norms});
    x.swap(level.scratch);
  }
}

template <class Real>
void Multigrid<Real>::cycle(std::size_t index, const Vector& b, Vector& x) {  // NOLINT(misc-no-recursion)
  Level& level = levels_[index];
  Operator<Real>& matrix = *level.matrix;
  matrix.pass(first_sweep, [&] { std::ranges::transform(b, level.inverse_norms, x.begin(), std::multiplies()); });
  const bool is_coarsest = index >= spread_levels_ && index + 1 == levels_.size();
  smooth(level, b, x, (is_coarsest ? coarsest_sweeps : sweeps) - 1);
  if (is_coarsest) return;

  matrix.apply({Form::residual, x, level.scratch, &b});
  matrix.pass(restriction, [&] {
    std::ranges::fill(level.coarse_b, 0);
    for (std::size_t row = 0; row < x.size(); ++row) level.coarse_b[level.aggregate_of[row]] += level.scratch[row];
  });
  if (index + 1 == spread_levels_) {
    const std::span<const long> starts = plan().row_starts;
    const long copied = team_.rank() == 0 ? 0 : starts[team_.rank() + 1] - starts[team_.rank()];
    matrix.work().transfer(copied);
    team_.gather(level.coarse_b, starts);
    if (team_.rank() == 0) {
      matrix.work().transfer(starts.back() - starts[1]);
      cycle(index + 1, level.coarse_b, level.coarse_x);
      matrix.work().transfer(starts.back() - starts[1]);
    }
    team_.scatter(level.coarse_x, starts);
    matrix.work().transfer(copied);
  } else {
    cycle(index + 1, level.coarse_b, level.coarse_x);
  }
  matrix.pass(prolongation, [&] {
    for (std::size_t row = 0; row < x.size(); ++row) x[row] += level.coarse_x[level.aggregate_of[row]];
  });
  smooth(level, b, x, sweeps);
}

template std::vector<GlobalEntry> global_entries(const Part<double>&, std::span<const long>, int);
template Part<double> whole_part(std::span<const GlobalEntry>, long);
template class Multigrid<double>;
template class Multigrid<float>;

}  // namespace joulecast
