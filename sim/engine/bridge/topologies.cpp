#include "sim/engine/bridge/topologies.hpp"

#include <algorithm>
#include <ranges>
#include <span>

#include "sim/engine/bridge/communicators.hpp"

namespace joulecast::bridge {
namespace {

const std::vector<Axis>& axes_of(MPI_Comm comm) {
  const std::optional<std::vector<Axis>>& axes = caller().communicators[comm].axes;
  if (!axes) throw Error{MPI_ERR_TOPOLOGY};
  return *axes;
}

std::vector<int> position_of(const std::vector<Axis>& axes, int rank) {
  std::vector<int> position(axes.size());
  for (std::size_t i = axes.size(); i-- > 0; rank /= axes[i].size) position[i] = rank % axes[i].size;
  return position;
}

/// MPI_PROC_NULL beyond an edge.
int rank_of(const std::vector<Axis>& axes, const int* position) {
  int rank = 0;
  for (const auto& [size, is_periodic] : axes) {
    const int along = *position++;
    if (!is_periodic && (along < 0 || along >= size)) return MPI_PROC_NULL;
    rank = rank * size + (along % size + size) % size;
  }
  return rank;
}

int split_with_axes(MPI_Comm comm, int colour, std::vector<Axis> axes, MPI_Comm* part) {
  split(comm, colour, rank_in(comm), part);
  if (*part != MPI_COMM_NULL) caller().communicators[*part].axes = std::move(axes);
  return MPI_SUCCESS;
}

}  // namespace

int choose_dimensions(int ranks, int count, int* sizes) {
  require(ranks > 0 && count >= 0, MPI_ERR_DIMS);
  std::vector<int> chosen;
  for (const int size : std::span(sizes, count)) {
    require(size == 0 || (size > 0 && ranks % size == 0), MPI_ERR_DIMS);
    size == 0 ? chosen.push_back(1) : void(ranks /= size);
  }
  require(!chosen.empty() || ranks == 1, MPI_ERR_DIMS);
  std::vector<int> primes;
  for (int divisor = 2; ranks > 1;) ranks % divisor == 0 ? (primes.push_back(divisor), ranks /= divisor) : ++divisor;
  // The largest first, each to the dimension that is then the smallest.
  for (const int prime : std::views::reverse(primes)) *std::ranges::min_element(chosen) *= prime;
  std::ranges::sort(chosen, std::greater());
  for (auto next = chosen.begin(); int& size : std::span(sizes, count)) size = size == 0 ? *next++ : size;
  return MPI_SUCCESS;
}

int create_grid(MPI_Comm comm, int count, const int* sizes, const int* periodic, int /*reorder*/, MPI_Comm* grid) {
  std::vector<Axis> axes;
  long ranks = 1;
  for (int i = 0; i < count; ++i) {
    axes.push_back({sizes[i], periodic[i] != 0});
    ranks *= sizes[i];
    require(ranks > 0 && ranks <= size_of(comm), MPI_ERR_DIMS);
  }
  return split_with_axes(comm, rank_in(comm) < ranks ? 0 : MPI_UNDEFINED, axes, grid);
}

int split_grid(MPI_Comm comm, const int* kept, MPI_Comm* part) {
  std::vector<Axis> axes;
  int colour = 0;
  const std::vector<int> position = position_of(axes_of(comm), rank_in(comm));
  for (std::size_t i = 0; i < position.size(); ++i) {
    const Axis axis = axes_of(comm)[i];
    kept[i] != 0 ? axes.push_back(axis) : void(colour = colour * axis.size + position[i]);
  }
  return split_with_axes(comm, colour, axes, part);
}

int topology_of(MPI_Comm comm, int* kind) {
  *kind = caller().communicators[comm].axes ? MPI_CART : MPI_UNDEFINED;
  return MPI_SUCCESS;
}

int count_dimensions(MPI_Comm comm, int* count) {
  *count = static_cast<int>(axes_of(comm).size());
  return MPI_SUCCESS;
}

int describe_grid(MPI_Comm comm, int room, int* sizes, int* periodic, int* coordinates) {
  for (const auto& [size, is_periodic] : axes_of(comm) | std::views::take(std::max(room, 0))) {
    *sizes++ = size;
    *periodic++ = is_periodic ? 1 : 0;
  }
  return coordinates_of(comm, rank_in(comm), room, coordinates);
}

int rank_at(MPI_Comm comm, const int* coordinates, int* rank) {
  *rank = rank_of(axes_of(comm), coordinates);
  return *rank == MPI_PROC_NULL ? MPI_ERR_ARG : MPI_SUCCESS;
}

int coordinates_of(MPI_Comm comm, int rank, int room, int* coordinates) {
  require(rank >= 0 && rank < size_of(comm), MPI_ERR_RANK);
  std::ranges::copy(position_of(axes_of(comm), rank) | std::views::take(std::max(room, 0)), coordinates);
  return MPI_SUCCESS;
}

int neighbours(MPI_Comm comm, int dimension, int distance, int* behind, int* ahead) {
  std::vector<int> position = position_of(axes_of(comm), rank_in(comm));
  require(dimension >= 0 && dimension < std::ssize(position), MPI_ERR_DIMS);
  position[dimension] -= distance;
  *behind = rank_of(axes_of(comm), position.data());
  position[dimension] += 2 * distance;
  *ahead = rank_of(axes_of(comm), position.data());
  return MPI_SUCCESS;
}

}  // namespace joulecast::bridge
