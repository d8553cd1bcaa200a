#include "sim/engine/bridge/collectives.hpp"

#include <numeric>

#include "sim/engine/bridge/operations.hpp"

namespace joulecast::bridge {
namespace {

/// One for each rank.
using Parts = std::vector<Data>;

template <class PartOf>
Parts parts(const Participation& own, const PartOf& part_of) {
  Parts all;
  all.reserve(own.ranks());
  for (int rank = 0; rank < own.ranks(); ++rank) all.push_back(part_of(rank));
  return all;
}

Parts parts(const Participation& own, const void* buffer, long count, MPI_Datatype type) {
  return parts(own, [&](int rank) { return Data(buffer, count, type, rank * count); });
}

Parts parts(const Participation& own, const void* buffer, const int* counts, const int* starts, MPI_Datatype type) {
  require(counts != nullptr && starts != nullptr, MPI_ERR_ARG);
  return parts(own, [&](int rank) { return Data(buffer, counts[rank], type, starts[rank]); });
}

Parts parts(const Participation& own, const void* buffer, const int* counts, const int* bytes,
            const MPI_Datatype* types) {
  const Word origin = buffer == MPI_BOTTOM ? 0 : word_of(buffer);
  return parts(own, [&](int rank) {
    return Data(as<const void*>(origin + bytes[rank]), counts[rank], counts[rank] == 0 ? MPI_BYTE : types[rank]);
  });
}

Pattern::Sizes sizes(const Parts& all) {
  return [&all](int rank) { return all[rank].size(); };
}

void take(Participation& own, int from, Data in) {
  own.then([from, rank = own.rank(), in = std::move(in)](Meeting& meeting) { in.unpack(meeting.part(from, rank)); });
}

void take_from_all(Participation& own, Parts in) {
  own.then([rank = own.rank(), in = std::move(in)](Meeting& meeting) {
    for (int from = 0; from < std::ssize(in); ++from) {
      if (in[from].size() > 0) in[from].unpack(meeting.part(from, rank));
    }
  });
}

/// `in` is empty on a rank that gets nothing. Returns the size of what the rank gives.
std::size_t collect(Participation& own, const void* out, int count, MPI_Datatype type, Parts in) {
  const Data given = out == MPI_IN_PLACE && !in.empty() ? in[own.rank()] : Data(out, count, type);
  own.give(given);
  take_from_all(own, std::move(in));
  return given.size();
}

/// `out` is empty but on the root. Returns the size of the rank's own part.
std::size_t distribute(Participation& own, const Parts& out, void* in, int count, MPI_Datatype type, int root) {
  for (const Data& part : out) own.give(part);
  if (in == MPI_IN_PLACE && !out.empty()) return out[root].size();
  const Data taken(in, count, type);
  take(own, root, taken);
  return taken.size();
}

void collect_everywhere(Participation& own, const void* out, int count, MPI_Datatype type, Parts in) {
  own.pattern().all_gather(std::transform_reduce(in.begin(), in.end(), 0UZ, std::plus(), std::mem_fn(&Data::size)));
  collect(own, out, count, type, std::move(in));
}

void exchange(Participation& own, const Parts& out, Parts in) {
  for (const Data& part : out) own.give(part);
  take_from_all(own, std::move(in));
}

void exchange_each(Participation& own, const Parts& out, const Parts& in) {
  own.pattern().exchange(sizes(out), sizes(in));
  exchange(own, out, in);
}

/// What a rank gets of a reduction over the ranks up to `last`.
struct Share {
  int last;
  int count;
  long skipped = 0;
};

/// Returns the size of what the rank gives.
std::size_t combine(Participation& own, const void* out, void* in, long count, MPI_Datatype type, MPI_Op op,
                    Share share) {
  const Data given(out == MPI_IN_PLACE ? in : out, count, type);
  Reduction reduction(op, given);
  own.give(given);
  if (share.last < 0) return given.size();
  own.then([share, reduction = std::move(reduction), taken = Data(in, share.count, type)](Meeting& meeting) {
    // In the order of the ranks, and once for all of them.
    for (int& last = meeting.reduced; last < share.last; ++last) {
      require(meeting.contributions.contains(last + 1), MPI_ERR_COUNT);
      reduction.apply(meeting.part(last, 0), meeting.contributions[last + 1].bytes);
    }
    const std::span all = meeting.part(share.last, 0);
    const std::size_t start = share.skipped * taken.map().size;
    require(start + taken.size() <= all.size(), MPI_ERR_COUNT);
    taken.unpack(all.subspan(start, taken.size()));
  });
  return given.size();
}

}  // namespace

Participation barrier(MPI_Comm comm) {
  Participation own("Barrier", comm);
  own.pattern().barrier();
  return own;
}

Participation bcast(void* buffer, int count, MPI_Datatype type, int root, MPI_Comm comm) {
  Participation own("Bcast", comm, root);
  const Data data(buffer, count, type);
  own.rank() == root ? own.give(data) : take(own, root, data);
  own.pattern().broadcast(data.size());
  return own;
}

Participation gather(const void* out, int out_count, MPI_Datatype out_type, void* in, int in_count,
                     MPI_Datatype in_type, int root, MPI_Comm comm) {
  Participation own("Gather", comm, root);
  own.pattern().gather(
      collect(own, out, out_count, out_type, own.rank() == root ? parts(own, in, in_count, in_type) : Parts()));
  return own;
}

Participation gatherv(const void* out, int out_count, MPI_Datatype out_type, void* in, const int* in_counts,
                      const int* starts, MPI_Datatype in_type, int root, MPI_Comm comm) {
  Participation own("Gatherv", comm, root);
  own.pattern().gather_each(collect(own, out, out_count, out_type,
                                    own.rank() == root ? parts(own, in, in_counts, starts, in_type) : Parts()));
  return own;
}

Participation scatter(const void* out, int out_count, MPI_Datatype out_type, void* in, int in_count,
                      MPI_Datatype in_type, int root, MPI_Comm comm) {
  Participation own("Scatter", comm, root);
  const Parts all = own.rank() == root ? parts(own, out, out_count, out_type) : Parts();
  own.pattern().scatter(distribute(own, all, in, in_count, in_type, root));
  return own;
}

Participation scatterv(const void* out, const int* out_counts, const int* starts, MPI_Datatype out_type, void* in,
                       int in_count, MPI_Datatype in_type, int root, MPI_Comm comm) {
  Participation own("Scatterv", comm, root);
  const Parts all = own.rank() == root ? parts(own, out, out_counts, starts, out_type) : Parts();
  distribute(own, all, in, in_count, in_type, root);
  own.pattern().scatter_each(sizes(all));
  return own;
}

Participation allgather(const void* out, int out_count, MPI_Datatype out_type, void* in, int in_count,
                        MPI_Datatype in_type, MPI_Comm comm) {
  Participation own("Allgather", comm);
  collect_everywhere(own, out, out_count, out_type, parts(own, in, in_count, in_type));
  return own;
}

Participation allgatherv(const void* out, int out_count, MPI_Datatype out_type, void* in, const int* in_counts,
                         const int* starts, MPI_Datatype in_type, MPI_Comm comm) {
  Participation own("Allgatherv", comm);
  collect_everywhere(own, out, out_count, out_type, parts(own, in, in_counts, starts, in_type));
  return own;
}

Participation alltoall(const void* out, int out_count, MPI_Datatype out_type, void* in, int in_count,
                       MPI_Datatype in_type, MPI_Comm comm) {
  Participation own("Alltoall", comm);
  const Parts taken = parts(own, in, in_count, in_type);
  own.pattern().all_to_all(taken.front().size());
  exchange(own, out == MPI_IN_PLACE ? taken : parts(own, out, out_count, out_type), taken);
  return own;
}

Participation alltoallv(const void* out, const int* out_counts, const int* out_starts, MPI_Datatype out_type, void* in,
                        const int* in_counts, const int* in_starts, MPI_Datatype in_type, MPI_Comm comm) {
  Participation own("Alltoallv", comm);
  const Parts taken = parts(own, in, in_counts, in_starts, in_type);
  exchange_each(own, out == MPI_IN_PLACE ? taken : parts(own, out, out_counts, out_starts, out_type), taken);
  return own;
}

Participation alltoallw(const void* out, const int* out_counts, const int* out_starts, const MPI_Datatype* out_types,
                        void* in, const int* in_counts, const int* in_starts, const MPI_Datatype* in_types,
                        MPI_Comm comm) {
  Participation own("Alltoallw", comm);
  const Parts taken = parts(own, in, in_counts, in_starts, in_types);
  exchange_each(own, out == MPI_IN_PLACE ? taken : parts(own, out, out_counts, out_starts, out_types), taken);
  return own;
}

Participation reduce(const void* out, void* in, int count, MPI_Datatype type, MPI_Op op, int root, MPI_Comm comm) {
  Participation own("Reduce", comm, root);
  own.pattern().reduce(combine(own, out, in, count, type, op, {own.rank() == root ? own.ranks() - 1 : -1, count}));
  return own;
}

Participation allreduce(const void* out, void* in, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm) {
  Participation own("Allreduce", comm);
  own.pattern().all_reduce(combine(own, out, in, count, type, op, {own.ranks() - 1, count}));
  return own;
}

Participation reduce_scatter(const void* out, void* in, const int* counts, MPI_Datatype type, MPI_Op op,
                             MPI_Comm comm) {
  Participation own("Reduce_scatter", comm);
  const Share share{own.ranks() - 1, counts[own.rank()], std::accumulate(counts, counts + own.rank(), 0L)};
  own.pattern().reduce_scatter(
      combine(own, out, in, std::accumulate(counts, counts + own.ranks(), 0L), type, op, share));
  return own;
}

Participation reduce_scatter_block(const void* out, void* in, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm) {
  return reduce_scatter(out, in, std::vector(size_of(comm), count).data(), type, op, comm);
}

Participation scan(const void* out, void* in, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm) {
  Participation own("Scan", comm);
  own.pattern().scan(combine(own, out, in, count, type, op, {own.rank(), count}));
  return own;
}

Participation exscan(const void* out, void* in, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm) {
  Participation own("Exscan", comm);
  own.pattern().scan(combine(own, out, in, count, type, op, {own.rank() - 1, count}));
  return own;
}

}  // namespace joulecast::bridge
