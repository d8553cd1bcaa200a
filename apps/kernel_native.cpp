// joulecast-kernel: a kernel on real MPI.
#include <fmt/core.h>
#include <mpi.h>
#include <sched.h>

#include <cstdlib>
#include <filesystem>
#include <optional>
#include <stdexcept>
#include <vector>

#include "apps/kernel_program.hpp"
#include "apps/native_main.hpp"
#include "apps/real_site.hpp"
#include "calib/meters/core_clock.hpp"
#include "calib/meters/throttle_lease.hpp"
#include "calib/monitor/communicator.hpp"
#include "calib/monitor/pinning.hpp"
#include "calib/monitor/recorder.hpp"
#include "kernels/scalapack_library.hpp"
#include "kernels/solve.hpp"
#include "sim/io/input_error.hpp"
#include "sim/io/sparse_file.hpp"

namespace joulecast {
namespace {

/// Collective. If `action` fails on any rank, all throw that as an InputError.
template <class Action>
void on_all_ranks(const std::string& prefix, const Action& action) {
  std::string complaint;
  try {
    action();
  } catch (const std::runtime_error& error) {
    complaint = error.what();
  }
  complaint = Communicator::copy_of(MPI_COMM_WORLD).first_text(complaint);
  if (!complaint.empty()) throw InputError(prefix + complaint);
}

class RealMachine : public Machine {
 public:
  RealMachine() : Machine(true) {}

  /// Starts the region "allocation", which lasts until the region "solve". Keeps a pointer to `monitor`.
  void start_allocation(Monitor& monitor) {
    monitor_ = &monitor;
    monitor.begin("allocation");
  }

  /// Collective. From now on a switch sets the clock of the core to which this rank is pinned. Throws InputError.
  void take_clock() {
    on_all_ranks("--dvfs: ", [&] { clock_.emplace(sched_getcpu()); });
  }

  void start_solve() override {
    together();
    monitor_->end("allocation");
    monitor_->begin("solve");
    start_ = together();
  }

  Seconds time_setup(const std::function<void()>& set_up) override {
    monitor_->begin("setup");
    set_up();
    const Seconds time = together() - start_;
    monitor_->end("setup");
    return time;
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
  void set_clock(ClockLevel level) override {
    if (clock_) clock_->set(level);
  }

  Monitor* monitor_ = nullptr;
  Seconds start_;
  std::optional<CoreClock> clock_;
};

/// Refuses on all ranks if any node is too small, which is kinder than its out-of-memory killer.
void check_memory(Bytes per_rank) {
  Bytes room = host_memory() / Communicator::node_of(MPI_COMM_WORLD).size();
  MPI_Allreduce(MPI_IN_PLACE, &room.value, 1, MPI_DOUBLE, MPI_MIN, MPI_COMM_WORLD);
  MPI_Allreduce(MPI_IN_PLACE, &per_rank.value, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  require_memory(per_rank, room, "each rank");
}

/// Collective. Only under a lease on every node is it sure that the clocks will be restored.
bool should_set_clock(const KernelOptions& options, int ranks) {
  if (options.problem.tuning.dvfs == Dvfs::none) return false;
  int leased = std::getenv(dvfs_variable) != nullptr && is_node_throttled() ? 1 : 0;
  MPI_Allreduce(MPI_IN_PLACE, &leased, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  if (leased == ranks || (leased == 0 && options.runs.empty())) return leased == ranks;
  throw InputError("--dvfs", fmt::format(R"({}; start each rank with "joulecast throttle --dvfs --" in front)",
                                         leased > 0 ? "some ranks may set their clock and others not"
                                                    : "the run would be recorded with switches that set no clock"));
}

/// As a fit can simulate it again, from any folder.
Problem as_run(Problem problem, const std::optional<Iterations>& iterations) {
  if (iterations) problem.sparse.iterations = iterations->count;
  if (!problem.sparse.matrix.empty()) problem.sparse.matrix = std::filesystem::absolute(problem.sparse.matrix);
  return problem;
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
    const auto [problem, system, site] = open_input(options, [&] {
      std::shared_ptr<const FileRows> rows;
      on_all_ranks("", [&] { rows = read_rows(options.problem, options.right_hand_side, rank, ranks); });
      return rows;
    });
    const auto kernel = make_kernel(problem, ranks, real_site(site));
    check_memory(kernel->facts().memory_per_rank + system->kept_memory() / ranks);
    const bool sets_clock = should_set_clock(options, ranks);
    Recorder recorder(options.runs, sets_clock ? pin_ranks(options.placement) : options.placement);
    if (sets_clock) real_machine().take_clock();
    real_machine().start_allocation(recorder.monitor());
    const SolveReport solved = solve(*kernel, real_machine(), *system);
    const MeasuredRun measured =
        recorder.run_of("solve", Activity::kernel, as_run(problem, solved.iterations), solved.time);
    const Energies of_setup = solved.setup_time > Seconds()
                                  ? recorder.run_of("setup", Activity::kernel, problem, solved.setup_time).energies
                                  : Energies();
    const auto tallies = Communicator::copy_of(MPI_COMM_WORLD).join(std::vector{solved.tally});
    int status = 0;
    if (rank == 0) {
      status = report(options, {problem, solved.time, kernel->facts(), tallies, solved.verdict, std::nullopt,
                                solved.iterations, solved.setup_time, measured, sets_clock, of_setup});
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
