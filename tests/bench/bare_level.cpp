// The yardstick for speed: what one IMe-like level costs plain SMPI, with nothing of joulecast in it. A level is a
// broadcast along each grid row and one along each grid column, and no arithmetic.
//
// Usage, under smpirun: bare_level N LEVELS. Prints the CPU seconds of one level, without start-up.
#include <smpi/smpi.h>
#include <sys/resource.h>

#include <cmath>
#include <cstdio>
#include <string>
#include <vector>

namespace {

double cpu_seconds() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return static_cast<double>(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
         1e-6 * static_cast<double>(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec);
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  const auto side = static_cast<int>(std::lround(std::sqrt(ranks)));
  const int words = std::stoi(argv[1]) / side;
  const int levels = std::stoi(argv[2]);
  MPI_Comm row = MPI_COMM_NULL;
  MPI_Comm column = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, rank / side, rank, &row);
  MPI_Comm_split(MPI_COMM_WORLD, rank % side, rank, &column);
  std::vector<double> buffer(words);

  MPI_Barrier(MPI_COMM_WORLD);
  const double start = cpu_seconds();
  for (int level = 0; level < levels; ++level) {
    const int root = level * side / levels;
    MPI_Bcast(buffer.data(), words, MPI_DOUBLE, root, row);
    MPI_Bcast(buffer.data(), words, MPI_DOUBLE, root, column);
  }
  MPI_Barrier(MPI_COMM_WORLD);
  // NOLINTNEXTLINE(modernize-use-std-print): smpirun loads Debian's libstdc++, which is too old for it
  if (rank == 0) std::printf("%g\n", (cpu_seconds() - start) / levels);
  MPI_Finalize();
  return 0;
}
