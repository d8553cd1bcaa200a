/* exchange WAY TURNS BYTES: nothing but messages, to time the simulator. */
#include <mpi.h>
#include <stdlib.h>
#include <string.h>

int main(int argc, char** argv) {
  int rank = 0, size = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  const int turns = atoi(argv[2]), count = atoi(argv[3]) / 8, next = (rank + 1) % size, previous = (rank + size - 1) % size;
  double* out = calloc(2 * (size_t)count * (size + 1), 8);
  double* in = out + (size_t)count * size;
  MPI_Request requests[4];
  for (int turn = 0; turn < turns; ++turn) {
    if (strcmp(argv[1], "ping-pong") == 0) {
      if (turn % 2 == rank % 2) MPI_Send(out, count, MPI_DOUBLE, rank ^ 1, 0, MPI_COMM_WORLD);
      else MPI_Recv(in, count, MPI_DOUBLE, rank ^ 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    } else if (strcmp(argv[1], "halo") == 0) {
      MPI_Irecv(in, count, MPI_DOUBLE, previous, 0, MPI_COMM_WORLD, requests);
      MPI_Irecv(in + count, count, MPI_DOUBLE, next, 1, MPI_COMM_WORLD, requests + 1);
      MPI_Isend(out, count, MPI_DOUBLE, next, 0, MPI_COMM_WORLD, requests + 2);
      MPI_Isend(out, count, MPI_DOUBLE, previous, 1, MPI_COMM_WORLD, requests + 3);
      MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);
    } else if (strcmp(argv[1], "bcast") == 0) {
      MPI_Bcast(out, count, MPI_DOUBLE, turn % size, MPI_COMM_WORLD);
    } else if (strcmp(argv[1], "allreduce") == 0) {
      MPI_Allreduce(out, in, count, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    } else {
      MPI_Alltoall(out, count, MPI_DOUBLE, in, count, MPI_DOUBLE, MPI_COMM_WORLD);
    }
  }
  free(out);
  return MPI_Finalize();
}
