// joulecast-kernel: a kernel on real MPI.
#include <fmt/core.h>
#include <mpi.h>

#include <stdexcept>
#include <vector>

#include "apps/kernel_program.hpp"
#include "kernels/scalapack_library.hpp"
#include "kernels/solve.hpp"
#include "sim/io/input_error.hpp"

namespace joulecast {
namespace {

class RealMachine : public Machine {
 public:
  RealMachine() : Machine(true) {}

  void start_solve() override { start_ = together(); }
  Seconds finish_solve() override { return together() - start_; }
  void* scalapack_routine(const char* name) override { return scalapack_symbol(name); }
  void* folded_memory(std::size_t /*size*/) override { throw std::logic_error("a real machine folds no memory"); }

 private:
  void charge(const Work& /*work*/) override {}

  static Seconds together() {
    MPI_Barrier(MPI_COMM_WORLD);
    return Seconds(MPI_Wtime());
  }

  Seconds start_;
};

/// Refuses on all ranks if any node is too small, which is kinder than its out-of-memory killer.
void check_memory(Bytes per_rank) {
  MPI_Comm node = MPI_COMM_NULL;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
  int ranks_here = 0;
  MPI_Comm_size(node, &ranks_here);
  MPI_Comm_free(&node);
  Bytes room = host_memory() / ranks_here;
  MPI_Allreduce(MPI_IN_PLACE, &room.value, 1, MPI_DOUBLE, MPI_MIN, MPI_COMM_WORLD);
  require_memory(per_rank, room, "each rank");
}

int run(int argc, const char* const* argv) {
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  KernelOptions options;
  try {
    options = parse_kernel_options(argc, argv, ranks, false);
    if (options.help) {
      if (rank == 0) fmt::print("{}", *options.help);
      return 0;
    }
    const auto [problem, system] = open_input(options);
    const auto kernel = make_kernel(problem, ranks);
    check_memory(kernel->facts().memory_per_rank + system->kept_memory() / ranks);
    const SolveReport solved = solve(*kernel, this_machine(), *system);
    std::vector<Tally> tallies(ranks);
    MPI_Gather(&solved.tally, sizeof(Tally), MPI_BYTE, tallies.data(), sizeof(Tally), MPI_BYTE, 0, MPI_COMM_WORLD);
    if (rank != 0) return 0;
    return report(options, {problem, solved.time, kernel->facts().useful_flops, tallies, solved.verdict, std::nullopt});
  } catch (const InputError& error) {
    return rank == 0 ? report_refusal(options, error) : 0;
  } catch (const Refusal& refusal) {
    return rank == 0 ? report_refusal(options, refusal) : 0;
  }
}

}  // namespace

Machine& this_machine() {
  static RealMachine machine;
  return machine;
}

}  // namespace joulecast

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int status = joulecast::exit_failed;
  try {
    status = joulecast::run(argc, argv);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "joulecast: %s\n", error.what());
    MPI_Abort(MPI_COMM_WORLD, status);
  }
  MPI_Finalize();
  return status;
}
