#include "kernels/pblas_skeleton.hpp"

#include <vector>

namespace joulecast {
namespace {

enum Tag : std::uint8_t { point_tag, broadcast_tag, sum_tag };

}  // namespace

PblasSkeleton::PblasSkeleton(const Problem& problem, Seam& seam, Messenger& messenger)
    : n(problem.n),
      blas{problem.precision},
      rows{problem.block, problem.grid.rows, messenger.rank() / problem.grid.columns},
      columns{problem.block, problem.grid.columns, messenger.rank() % problem.grid.columns},
      grid_row(Line::row_of(problem.grid, messenger.rank())),
      grid_column(Line::column_of(problem.grid, messenger.rank())),
      seam_(seam),
      messenger_(messenger) {}

void PblasSkeleton::gemm(int m, int width, int k) {
  if (m > 0 && width > 0 && k > 0) work(blas.gemm(m, width, k));
}

void PblasSkeleton::send(const Line& line, int to, Payload payload) {
  messenger_.start_send(payload, line.rank_at(to), point_tag);
}

void PblasSkeleton::receive(const Line& line, int from, Payload payload) {
  messenger_.receive(payload, line.rank_at(from), point_tag);
}

void PblasSkeleton::exchange(const Line& line, int with, Payload payload) {
  // BLACS sends in standard mode. Between two ranks that wait for each other that takes the same simulated time, but
  // SimGrid searches one list of all such pending sends whenever one ends.
  messenger_.start_synchronous_send(payload, line.rank_at(with), point_tag);
  receive(line, with, payload);
}

void PblasSkeleton::transfer(const Line& line, int from, int to, Payload payload) {
  if (from == to || payload.size == 0) return;
  if (line.me == from) send(line, to, payload);
  if (line.me == to) receive(line, from, payload);
}

void PblasSkeleton::broadcast(const Line& line, int root, Payload payload, Topology topology) {
  if (line.size == 1 || payload.size == 0) return;
  const auto take = [&](int rank) { messenger_.receive(payload, rank, broadcast_tag); };
  const auto pass = [&](int rank) { messenger_.send(payload, rank, broadcast_tag); };
  if (topology == Topology::tree) {
    const BinomialTree tree(line, root);
    if (!tree.is_root()) take(tree.parent());
    tree.for_each_child(pass);
    return;
  }
  // So many ranks after the root are reached going up the ring, and the others going down.
  int upward = line.size / 2;
  if (topology == Topology::increasing_ring) upward = line.size - 1;
  if (topology == Topology::decreasing_ring) upward = 0;
  const int distance = line.distance_from(root);
  if (distance > 0) take(line.rank_at(distance <= upward ? line.me - 1 : line.me + 1));
  if (distance < upward) pass(line.rank_at(line.me + 1));
  if ((distance == 0 ? line.size : distance) > upward + 1) pass(line.rank_at(line.me - 1));
}

void PblasSkeleton::sum_to(const Line& line, int root, Payload payload) {
  if (payload.size == 0) return;
  if (line.me != root) {
    messenger_.send(payload, line.rank_at(root), sum_tag);
    return;
  }
  std::vector<MPI_Request> requests;
  for (int from = 0; from < line.size; ++from) {
    if (from != root) requests.push_back(messenger_.start_receive(payload, line.rank_at(from), sum_tag));
  }
  for (MPI_Request& request : requests) messenger_.wait_any({&request, 1});
}

void PblasSkeleton::spread(const Line& line, const BlockCyclic& layout, int root, int first, int end, Payload payload,
                           Topology topology) {
  if (layout.spans(first, end)) {
    broadcast(line, root, payload, topology);
  } else {
    transfer(line, root, layout.owner(first), payload);
  }
}

}  // namespace joulecast
