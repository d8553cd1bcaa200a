// joulecast-kernel: a kernel on real MPI.
#include <fmt/core.h>
#include <mpi.h>

#include <stdexcept>
#include <vector>

#include "apps/kernel_program.hpp"
#include "apps/native_main.hpp"
#include "calib/monitor/communicator.hpp"
#include "calib/monitor/recorder.hpp"
#include "kernels/scalapack_library.hpp"
#include "kernels/solve.hpp"
#include "sim/io/input_error.hpp"

namespace joulecast {
namespace {

class RealMachine : public Machine {
 public:
  RealMachine() : Machine(true) {}

  /// Starts the region "allocation", which lasts until the region "solve". Keeps a pointer to `monitor`.
  void start_allocation(Monitor& monitor) {
    monitor_ = &monitor;
    monitor.begin("allocation");
  }

  void start_solve() override {
    together();
    monitor_->end("allocation");
    monitor_->begin("solve");
    start_ = together();
  }

  Seconds finish_solve() override {
    const Seconds time = together() - start_;
    monitor_->end("solve");
    return time;
  }

  void* scalapack_routine(const char* name) override { return scalapack_symbol(name); }
  void* folded_memory(std::size_t /*size*/) override { throw std::logic_error("a real machine folds no memory"); }

 private:
  void charge(const Work& /*work*/) override {}

  Monitor* monitor_ = nullptr;
  Seconds start_;
};

/// Refuses on all ranks if any node is too small, which is kinder than its out-of-memory killer.
void check_memory(Bytes per_rank) {
  Bytes room = host_memory() / Communicator::node_of(MPI_COMM_WORLD).size();
  MPI_Allreduce(MPI_IN_PLACE, &room.value, 1, MPI_DOUBLE, MPI_MIN, MPI_COMM_WORLD);
  require_memory(per_rank, room, "each rank");
}

RealMachine& real_machine() {
  static RealMachine machine;
  return machine;
}

int run(int argc, const char* const* argv, int rank, int ranks) {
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
    Recorder recorder(options.runs, options.placement);
    real_machine().start_allocation(recorder.monitor());
    const SolveReport solved = solve(*kernel, real_machine(), *system);
    const MeasuredRun measured = recorder.run_of("solve", Activity::kernel, problem, solved.time);
    const auto tallies = Communicator::copy_of(MPI_COMM_WORLD).join(std::vector{solved.tally});
    int status = 0;
    if (rank == 0) {
      status =
          report(options, {problem, solved.time, kernel->facts().useful_flops, tallies, solved.verdict, {}, measured});
      if (!measured.energies.package && !options.runs.empty()) {
        fmt::print(stderr, "joulecast: the row has no energies; {}\n", recorder.monitor().message());
      }
      if (status == 0 && !recorder.save({measured})) status = exit_failed;
    }
    if (!options.regions.empty()) recorder.monitor().write(options.regions);
    return status;
  } catch (const InputError& error) {
    return rank == 0 ? report_refusal(options, error) : 0;
  } catch (const Refusal& refusal) {
    return rank == 0 ? report_refusal(options, refusal) : 0;
  }
}

}  // namespace

Machine& this_machine() { return real_machine(); }

}  // namespace joulecast

int main(int argc, char** argv) { return joulecast::native_main(argc, argv, joulecast::run); }
