/* Small programs whose time or failure is known, chosen by the first argument. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

#define CASE(name) if (strcmp(argv[1], name) == 0)

static int rank, value;
static long turn;

static int deeper(volatile int* above) {
  volatile int room[1000] = {*above};
  return *above < 0 ? 0 : deeper(room) + room[1];
}

/* Rank 1 sends after two seconds. */
static void wait_for_late_message(const char* way) {
  MPI_Request request;
  int flag = 0, index = 0;
  if (rank == 1) {
    sleep(2);
    MPI_Send(&value, 1, MPI_INT, 0, 0, MPI_COMM_WORLD);
  }
  if (rank != 0) return;
  if (strcmp(way, "probe") == 0) MPI_Probe(1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  while (strcmp(way, "iprobe") == 0 && !flag) MPI_Iprobe(1, 0, MPI_COMM_WORLD, &flag, MPI_STATUS_IGNORE);
  MPI_Irecv(&value, 1, MPI_INT, 1, 0, MPI_COMM_WORLD, &request);
  while (strcmp(way, "test") == 0 && !flag) MPI_Test(&request, &flag, MPI_STATUS_IGNORE);
  while (strcmp(way, "testany") == 0 && !flag) MPI_Testany(1, &request, &index, &flag, MPI_STATUS_IGNORE);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
}

int main(int argc, char** argv) {
  MPI_Request request;
  int flag = 0, size = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  const double start = MPI_Wtime();

  CASE("late") wait_for_late_message(argv[2]);
  CASE("work-and-poll") {
    long* const turns = strcmp(argv[2], "heap") == 0 ? calloc(1, sizeof(long)) : &turn;
    if (rank == 1) sleep(1);
    if (rank == 1) MPI_Send(&value, 1, MPI_INT, 0, 0, MPI_COMM_WORLD);
    if (rank == 0) MPI_Irecv(&value, 1, MPI_INT, 1, 0, MPI_COMM_WORLD, &request);
    for (; rank == 0 && *turns < 100000; ++*turns) MPI_Test(&request, &flag, MPI_STATUS_IGNORE);
    if (rank == 0) printf("%.9f\n", MPI_Wtime() - start);
    if (rank == 0) MPI_Wait(&request, MPI_STATUS_IGNORE);
  }
  CASE("clocks") {
    struct timeval day[2];
    struct timespec steady[2];
    for (int i = 0; i < 2; ++i) {
      usleep(500000 * i);
      gettimeofday(day + i, NULL);
      clock_gettime(CLOCK_MONOTONIC, steady + i);
    }
    printf("%.3f %.3f %.3f\n", MPI_Wtime() - start, day[1].tv_sec - day[0].tv_sec + 1e-6 * (day[1].tv_usec - day[0].tv_usec),
           steady[1].tv_sec - steady[0].tv_sec + 1e-9 * (steady[1].tv_nsec - steady[0].tv_nsec));
  }
  CASE("compute") {
    for (volatile long i = 0; i < 20000000;) i = i + 1;
  }
  CASE("ping-pong") {
    const int bytes = atoi(argv[2]);
    char* buffer = calloc(bytes, 1);
    for (int i = 0; i < 200; ++i) {
      if (i % 2 == rank) MPI_Send(buffer, bytes, MPI_BYTE, 1 - rank, 0, MPI_COMM_WORLD);
      else MPI_Recv(buffer, bytes, MPI_BYTE, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
  }
  CASE("allreduce") {
    for (int i = 0; i < 1000; ++i) MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  }
  /* The barrier must go on while rank 0 waits for something else. */
  CASE("background") {
    MPI_Ibarrier(MPI_COMM_WORLD, &request);
    if (rank == 0) MPI_Recv(&value, 1, MPI_INT, size - 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    if (rank == size - 1) MPI_Send(&value, 1, MPI_INT, 0, 0, MPI_COMM_WORLD);
  }
  CASE("openmp") {
    _Pragma("omp parallel for schedule(dynamic) reduction(+ : value)") for (int i = 0; i < 10; ++i) {
      value += i;
      MPI_Barrier(MPI_COMM_WORLD);
    }
    printf("%d\n", value);
  }
  CASE("nodes") {
    char name[MPI_MAX_PROCESSOR_NAME];
    MPI_Comm node;
    MPI_Get_processor_name(name, &flag);
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    MPI_Comm_size(node, &flag);
    int ids[64], id = getpid();
    MPI_Allgather(&id, 1, MPI_INT, ids, 1, MPI_INT, MPI_COMM_WORLD);
    if (rank == size - 1) printf("%s %d %d ", name, flag, ids[0] != id && ids[1] != id);
    gethostname(name, sizeof name);
    if (rank == size - 1) puts(name);
  }
  CASE("echo") {
    char line[100];
    if (rank == 1) printf("%d|", getchar());
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 0) printf("%s|%s|%s", argv[2], argv[3], fgets(line, sizeof line, stdin));
    if (rank == 0) flag = system("echo \"child[$LD_PRELOAD]\" >&2");
  }

  CASE("deadlock") if (rank != 3) MPI_Recv(&value, 1, MPI_INT, rank == 0 ? 1 : 0, 42, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  CASE("polling-deadlock") while (rank == 1 && !flag) MPI_Iprobe(0, 3, MPI_COMM_WORLD, &flag, MPI_STATUS_IGNORE);
  CASE("mismatch") rank == 2 ? MPI_Barrier(MPI_COMM_WORLD) : MPI_Bcast(&value, 1, MPI_INT, 0, MPI_COMM_WORLD);
  CASE("null") if (rank == 2) *(volatile int*)(turn + 8) = 1;
  CASE("overflow") if (rank == 2) deeper(&value);
  CASE("assert") if (rank == 2) abort();
  CASE("buffer") {
    if (rank == 1) MPI_Send(&value, 1, MPI_INT, 2, 0, MPI_COMM_WORLD);
    if (rank == 2) MPI_Recv((void*)(turn + 4096), 1, MPI_INT, 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  }
  CASE("truncate") {
    if (rank == 1) MPI_Send(&turn, 2, MPI_INT, 2, 0, MPI_COMM_WORLD);
    if (rank == 2) MPI_Recv(&value, 1, MPI_INT, 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  }
  CASE("peer") if (rank == 2) MPI_Send(&value, 1, MPI_INT, size, 0, MPI_COMM_WORLD);
  CASE("abort") if (rank == 2) MPI_Abort(MPI_COMM_WORLD, 7);
  CASE("exit") if (rank == 2) exit(5);
  MPI_Finalize();
  CASE("status") return rank == 2 ? 3 : 0;
  return 0;
}
