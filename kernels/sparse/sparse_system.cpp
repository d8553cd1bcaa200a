#include "kernels/sparse/sparse_system.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "kernels/kernel.hpp"
#include "kernels/sparse/aggregation.hpp"
#include "kernels/sparse/multigrid.hpp"
#include "kernels/sparse/poisson.hpp"

namespace joulecast {
namespace {

/// Collects levels, and applies multigrid's rules for where they end.
class HierarchyBuilder {
 public:
  /// Returns whether another follows on all ranks.
  bool add_spread(std::vector<Shape> shapes) {
    all.row_starts = all.entry_starts = {0};
    for (const Shape& shape : shapes) {
      all.row_starts.push_back(all.row_starts.back() + shape.rows);
      all.entry_starts.push_back(all.entry_starts.back() + shape.entries());
    }
    const auto ranks = static_cast<int>(all.spread.emplace_back(std::move(shapes)).size());
    const Coarsening step = step_to(all.row_starts.back());
    return all.spread.size() == 1 || !step.is_gathered(ranks);
  }

  /// Returns whether another follows.
  bool add_gathered(const Shape& shape) {
    all.gathered.push_back(shape);
    const Coarsening step = step_to(shape.rows);
    return all.gathered.size() == 1 || !step.is_coarsest();
  }

  Hierarchy all;

 private:
  Coarsening step_to(long rows) { return {std::exchange(rows_, rows), rows}; }

  long rows_ = 0;
};

class PoissonSystem : public SparseSystem {
 public:
  explicit PoissonSystem(const Problem& problem)
      : poisson_(problem.n, problem.sparse.stencil, problem.grid), ranks_(problem.grid.ranks()) {}

  [[nodiscard]] Shape largest() const override { return std::ranges::max(shapes(0), {}, &Shape::entries); }

  [[nodiscard]] Hierarchy hierarchy(bool coarse) const override {
    if (!coarse) return {{shapes(0)}};
    HierarchyBuilder levels;
    int spread = 0;
    while (levels.add_spread(shapes(spread))) spread += matching_rounds;
    for (int halvings = spread; levels.add_gathered(poisson_.gathered_shape(spread, halvings));)
      halvings += matching_rounds;
    return std::move(levels.all);
  }

  void load(int rank, Part<double>& into) const override { into = poisson_.part<double>(rank); }
  void load(int rank, Part<float>& into) const override { into = poisson_.part<float>(rank); }
  [[nodiscard]] Pair product(int rank) const override {
    return {poisson_.solution(rank), poisson_.right_hand_side(rank)};
  }
  [[nodiscard]] Pair equation(int rank) const override { return product(rank); }
  [[nodiscard]] std::vector<double> in_order(std::vector<double> by_rank) const override {
    return poisson_.in_order(by_rank);
  }

 private:
  [[nodiscard]] std::vector<Shape> shapes(int halvings) const {
    std::vector<Shape> all(ranks_);
    for (int rank = 0; rank < ranks_; ++rank) all[rank] = poisson_.shape(rank, halvings);
    return all;
  }

  Poisson poisson_;
  int ranks_;
};

using Parts = std::vector<Part<double>>;

std::vector<Shape> shapes_of(const Parts& parts) {
  std::vector<Shape> shapes(parts.size());
  std::ranges::transform(parts, shapes.begin(), &Part<double>::shape);
  return shapes;
}

/// What all ranks would make of their parts.
Parts coarsened(Parts parts) {
  std::vector<Aggregates<double>> aggregates;
  for (const Part<double>& part : parts) aggregates.push_back(aggregate(part.inner));
  for (std::size_t rank = 0; rank < parts.size(); ++rank) {
    std::vector<int> of_ghost;
    for (const Neighbour& neighbour : parts[rank].neighbours) {
      for (int i = 0; i < neighbour.received; ++i)
        of_ghost.push_back(aggregates[neighbour.rank].of_row[parts[rank].ghost_rows[of_ghost.size()]]);
    }
    parts[rank] = coarse_part(parts[rank], aggregates[rank], of_ghost);
  }
  return parts;
}

class RowsSystem : public SparseSystem {
 public:
  RowsSystem(std::shared_ptr<const FileRows> file, int ranks) : file_(std::move(file)), bounds_(ranks + 1) {
    for (int rank = 0; rank <= ranks; ++rank) bounds_[rank] = first_row_of(rank, ranks, file_->order);
  }

  [[nodiscard]] Shape largest() const override {
    Shape most;
    for (int rank = 0; rank + 1 < std::ssize(bounds_); ++rank) {
      const int first = bounds_[rank] - file_->first;
      const int end = bounds_[rank + 1] - file_->first;
      if (first < 0 || end > file_->rows.rows()) continue;
      const Shape shape{end - first, file_->rows.starts[end] - file_->rows.starts[first]};
      if (shape.entries() >= most.entries()) most = shape;
    }
    return most;
  }

  [[nodiscard]] Hierarchy hierarchy(bool coarse) const override {
    Parts parts(bounds_.size() - 1);
    for (int rank = 0; rank < std::ssize(parts); ++rank) load(rank, parts[rank]);
    if (!coarse) return {{shapes_of(parts)}};
    HierarchyBuilder levels;
    while (levels.add_spread(shapes_of(parts))) parts = coarsened(std::move(parts));
    std::vector<GlobalEntry> entries;
    for (int rank = 0; rank < std::ssize(parts); ++rank)
      entries.append_range(global_entries(parts[rank], levels.all.row_starts, rank));
    parts = {whole_part<double>(entries, levels.all.row_starts.back())};
    while (levels.add_gathered(parts.front().shape())) parts = coarsened(std::move(parts));
    return std::move(levels.all);
  }

  void load(int rank, Part<double>& into) const override { into = part_of<double>(*file_, bounds_, rank); }
  void load(int rank, Part<float>& into) const override { into = part_of<float>(*file_, bounds_, rank); }

  [[nodiscard]] Pair product(int rank) const override {
    Pair pair{equation(rank).y, {}};
    for (int row = bounds_[rank]; row < bounds_[rank + 1]; ++row) {
      double& sum = pair.y.emplace_back();
      file_->rows.for_row(row - file_->first, [&](int column, double value) { sum += value * file_->b[column]; });
    }
    return pair;
  }

  [[nodiscard]] Pair equation(int rank) const override {
    return {{}, {file_->b.begin() + bounds_[rank], file_->b.begin() + bounds_[rank + 1]}};
  }

 private:
  std::shared_ptr<const FileRows> file_;
  std::vector<int> bounds_;
};

}  // namespace

std::shared_ptr<const SparseSystem> make_sparse_system(const Problem& problem, std::shared_ptr<const FileRows> rows) {
  const Grid grid = problem.grid;
  if (const int most = std::max({grid.rows, grid.columns, grid.layers}); most > problem.n) {
    throw Refusal(fmt::format("rank count: the grid has {} ranks along a side, and n is only {}", most, problem.n));
  }
  if (rows) return std::make_shared<RowsSystem>(std::move(rows), grid.ranks());
  if (problem.n > max_side)
    throw Refusal(fmt::format("memory: n counts the points of a side, and may be {} at most", max_side));
  return std::make_shared<PoissonSystem>(problem);
}

}  // namespace joulecast
