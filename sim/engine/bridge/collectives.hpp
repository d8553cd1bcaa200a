// The collective operations, in SMPI's dialect. Each gives the rank's part, which a blocking call then carries out, and
// a non-blocking one leaves to a request. All throw Error.
#pragma once

#include "sim/engine/bridge/participation.hpp"

namespace joulecast::bridge {

Participation barrier(MPI_Comm comm);
Participation bcast(void* buffer, int count, MPI_Datatype type, int root, MPI_Comm comm);

Participation gather(const void* out, int out_count, MPI_Datatype out_type, void* in, int in_count,
                     MPI_Datatype in_type, int root, MPI_Comm comm);
Participation gatherv(const void* out, int out_count, MPI_Datatype out_type, void* in, const int* in_counts,
                      const int* starts, MPI_Datatype in_type, int root, MPI_Comm comm);
Participation scatter(const void* out, int out_count, MPI_Datatype out_type, void* in, int in_count,
                      MPI_Datatype in_type, int root, MPI_Comm comm);
Participation scatterv(const void* out, const int* out_counts, const int* starts, MPI_Datatype out_type, void* in,
                       int in_count, MPI_Datatype in_type, int root, MPI_Comm comm);
Participation allgather(const void* out, int out_count, MPI_Datatype out_type, void* in, int in_count,
                        MPI_Datatype in_type, MPI_Comm comm);
Participation allgatherv(const void* out, int out_count, MPI_Datatype out_type, void* in, const int* in_counts,
                         const int* starts, MPI_Datatype in_type, MPI_Comm comm);
Participation alltoall(const void* out, int out_count, MPI_Datatype out_type, void* in, int in_count,
                       MPI_Datatype in_type, MPI_Comm comm);
Participation alltoallv(const void* out, const int* out_counts, const int* out_starts, MPI_Datatype out_type, void* in,
                        const int* in_counts, const int* in_starts, MPI_Datatype in_type, MPI_Comm comm);
Participation alltoallw(const void* out, const int* out_counts, const int* out_starts, const MPI_Datatype* out_types,
                        void* in, const int* in_counts, const int* in_starts, const MPI_Datatype* in_types,
                        MPI_Comm comm);

Participation reduce(const void* out, void* in, int count, MPI_Datatype type, MPI_Op op, int root, MPI_Comm comm);
Participation allreduce(const void* out, void* in, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm);
Participation reduce_scatter(const void* out, void* in, const int* counts, MPI_Datatype type, MPI_Op op, MPI_Comm comm);
Participation reduce_scatter_block(const void* out, void* in, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm);
Participation scan(const void* out, void* in, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm);
Participation exscan(const void* out, void* in, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm);

}  // namespace joulecast::bridge
