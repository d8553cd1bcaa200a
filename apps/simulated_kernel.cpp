#include "apps/simulated_kernel.hpp"

#include <fmt/core.h>
#include <mpi.h>

#include <cstdlib>
#include <iostream>
#include <optional>

#include "apps/kernel_program.hpp"
#include "kernels/solve.hpp"
#include "sim/engine/fatal.hpp"
#include "sim/engine/launcher.hpp"
#include "sim/engine/profiler.hpp"
#include "sim/engine/simulated_job.hpp"
#include "sim/io/input_error.hpp"
#include "sim/io/profile_json.hpp"
#include "sim/io/sparse_file.hpp"
#include "sim/io/values.hpp"

namespace joulecast {
namespace {

/// Ends the process with rank 0's status. Winding thousands of ranks down would take longer than sampling them, and
/// ranks that return a failure make SMPI print a warning each.
[[noreturn]] void finish(int status) {
  std::fflush(stdout);
  std::_Exit(status);
}

void run_rank(int argc, char** argv) {
  // The first rank that gets there sets these for all.
  static std::optional<KernelOptions> parsed;
  static std::optional<SimulatedJob> job;
  static std::shared_ptr<const FileRows> rows;

  MPI_Init(nullptr, nullptr);
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  try {
    const KernelOptions& options = parsed ? *parsed : parsed.emplace(parse_kernel_options(argc, argv, ranks, true));
    if (options.help) {
      fmt::print("{}", *options.help);
      finish(0);
    }
    const auto [problem, system, site] =
        open_input(options, [&] { return rows ? rows : rows = read_rows(options.problem, options.right_hand_side); });
    if (!job) {
      const auto [platform, placement] = loaded_platform();
      job.emplace(platform, Configuration{problem, ranks, placement, options.throttle}, options.fidelity,
                  options.further, site);
      if (options.fidelity == Fidelity::execute) {
        const Bytes needed = job->kernel().facts().memory_per_rank * ranks + system->kept_memory();
        require_memory(needed, host_memory(), "the computer that executes it");
      }
    }
    job->run_rank(rank, *system);
    int status = 0;
    for (const Prediction& each : job->predictions()) {
      status = report(options, {problem, each.bill.time, job->kernel().facts(), job->tallies(), job->verdict(), each,
                                each.iterations, each.bill.setup_time});
    }
    finish(status);
  } catch (const InputError& error) {
    finish(report_refusal(parsed.value_or(KernelOptions()), error));
  } catch (const Refusal& refusal) {
    finish(report_refusal(parsed.value_or(KernelOptions()), refusal));
  }
}

[[noreturn]] void print_profiles() {
  for (const Configuration& run : configurations_from_json(std::cin)) {
    try {
      Site site;
      if (!run.problem.sparse.matrix.empty()) site.rows = read_rows(run.problem);
      const auto kernel = make_kernel(run.problem, run.ranks, site);
      fmt::print("{}\n", to_json(profile_of(*kernel, run)));
    } catch (const std::runtime_error& refusal) {
      fmt::print("{}\n", printable(refusal.what()));
    }
  }
  finish(0);
}

}  // namespace
}  // namespace joulecast

int joulecast_rank_main(int argc, char** argv) {
  try {
    joulecast::run_rank(argc, argv);
  } catch (const std::exception& error) {
    joulecast::fatal(error.what());
  }
  return 0;
}

int joulecast_worker_main(int argc, char** argv) {
  try {
    if (argc < 2) throw joulecast::InputError("this program is started by \"joulecast simulate\"");
    if (argv[1] == std::string_view("profile")) joulecast::print_profiles();
    // The rank count takes the place of the program's name.
    joulecast::launch("/dev/stdin", joulecast::parse_count(argv[1], 1, joulecast::max_ranks),
                      {[&](int /*rank*/) { joulecast_rank_main(argc - 1, argv + 1); }});
  } catch (const std::exception& error) {
    joulecast::fatal(error.what());
  }
  return joulecast::exit_failed;  // rank 0 ends the process when all goes well
}
