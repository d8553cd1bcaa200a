// Each rank prints what it would have to itself as a process. All ranks take turns between setting and reading it.
#include <getopt.h>
#include <mpi.h>
#include <unistd.h>

#include <cfenv>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <iostream>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

namespace {

std::vector<int> constructed(3, 7);
thread_local int local = 5;

struct Farewell {
  Farewell() = default;
  Farewell(const Farewell&) = delete;
  Farewell& operator=(const Farewell&) = delete;
  ~Farewell() { std::cout << "destroyed " << constructed[0] << '\n'; }
} farewell;

void take_turns() { MPI_Barrier(MPI_COMM_WORLD); }

// NOLINTBEGIN(cert-msc*, concurrency-*): the state of these functions is the point
int run(int argc, char** argv) {
  std::ios::sync_with_stdio(false);
  MPI_Init(&argc, &argv);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  const std::string folder = "rank-" + std::to_string(rank);
  std::filesystem::create_directory(folder);
  if (chdir(folder.c_str()) != 0) return 1;
  take_turns();
  if (std::freopen("output", "w", stdout) == nullptr) return 1;
  for (int option = 0; (option = getopt(argc, argv, "an:")) != -1; take_turns())
    std::cout << static_cast<char>(option) << (option == 'n' ? optarg : "") << optind << ' ';

  constructed[0] += rank;
  local += rank;
  std::srand(rank + 2);
  std::string words = "one " + folder;
  std::strtok(words.data(), " ");
  std::fesetround(rank == 1 ? FE_UPWARD : FE_TONEAREST);
  if (rank == 2) std::cout << std::hex;
  take_turns();
  const volatile double third = 1.0 / (argc - 1);
  std::cout << std::rand() << ' ' << local << ' ' << std::strtok(nullptr, " ") << ' ' << (third * 3 > 1) << '\n';
  MPI_Bcast(&local, 1, MPI_INT, 1, MPI_COMM_WORLD);
  std::thread([] { std::cout << "thread " << local << '\n'; }).join();

  try {
    try {
      throw std::runtime_error(folder);
    } catch (...) {
      take_turns();
      throw;
    }
  } catch (const std::runtime_error& error) {
    std::cout << error.what() << ' ' << local << '\n';
  }
  return MPI_Finalize();
}
// NOLINTEND(cert-msc*, concurrency-*)

}  // namespace

int main(int argc, char** argv) { return run(argc, argv); }  // NOLINT(bugprone-exception-escape)
