#include "apps/real_site.hpp"

#include <mpi.h>

#include <algorithm>
#include <limits>
#include <vector>

#include "calib/monitor/communicator.hpp"
#include "calib/monitor/recorder.hpp"
#include "kernels/solve.hpp"

namespace joulecast {
namespace {

/// The best of a few rounds in which every rank passes so many bytes on, for the slowest rank.
Seconds shift_time(Ring ring, int bytes) {
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  const std::vector<char> out(bytes);
  std::vector<char> in(bytes);
  Seconds best(std::numeric_limits<double>::infinity());
  for (int round = 0; round < 5; ++round) {
    const Seconds start = together();
    MPI_Sendrecv(out.data(), bytes, MPI_BYTE, ring.next(rank), 0, in.data(), bytes, MPI_BYTE, ring.next(rank, -1), 0,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    double time = MPI_Wtime() - start.value;
    MPI_Allreduce(MPI_IN_PLACE, &time, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    best = std::min(best, Seconds(time));
  }
  return best;
}

/// The line through two sizes, kept positive on a machine that is too busy to time.
Hop timed_hop(Ring ring) {
  constexpr int small = 16 << 10;
  constexpr int large = 512 << 10;
  const Seconds short_time = std::max(shift_time(ring, small), Seconds(1e-7));
  const BytesPerSecond bandwidth = Bytes(large - small) / std::max(shift_time(ring, large) - short_time, short_time);
  return {std::max(short_time - Bytes(small) / bandwidth, short_time / 10), bandwidth};
}

}  // namespace

Site real_site(Site site) {
  site.node_memory = host_memory();
  site.ranks_per_node = Communicator::node_of(MPI_COMM_WORLD).size();
  site.slowest_hop = timed_hop;
  MPI_Allreduce(MPI_IN_PLACE, &site.node_memory.value, 1, MPI_DOUBLE, MPI_MIN, MPI_COMM_WORLD);
  MPI_Allreduce(MPI_IN_PLACE, &site.ranks_per_node, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
  return site;
}

}  // namespace joulecast
