#include "calib/monitor/recorder.hpp"

#include <fmt/chrono.h>
#include <fmt/core.h>

#include <cmath>
#include <cstdlib>
#include <ctime>
#include <utility>

#include "calib/meters/throttle_lease.hpp"
#include "calib/meters/topology.hpp"
#include "calib/monitor/communicator.hpp"
#include "calib/monitor/pinning.hpp"
#include "sim/io/input_error.hpp"
#include "sim/io/runs_file.hpp"
#include "sim/io/values.hpp"

namespace joulecast {
namespace {

Placement prepared(const std::string& file, Placement placement) {
  if (file.empty() && placement.empty()) return placement;
  const auto all = Communicator::copy_of(MPI_COMM_WORLD);
  std::string complaint;
  try {
    if (all.rank() == 0 && !file.empty() && file != "-") check_appendable(file);
  } catch (const InputError& error) {
    complaint = error.what();
  }
  complaint = all.first_text(complaint);
  if (!complaint.empty()) throw InputError(complaint);
  return pin_ranks(std::move(placement));
}

/// Slurm's JOB.STEP, under which its accounting knows the run; otherwise the time.
std::string run_name() {
  const char* const job = std::getenv("SLURM_JOB_ID");
  const char* const step = std::getenv("SLURM_STEP_ID");
  if (job != nullptr && step != nullptr) return fmt::format("{}.{}", job, step);
  return fmt::format("{:%Y%m%dT%H%M%SZ}", fmt::gmtime(std::time(nullptr)));
}

Throttle throttle_in_force() {
  const char* const cap = std::getenv(power_cap_variable);
  const char* const clock = std::getenv(frequency_variable);
  return {cap != nullptr ? parse_power_cap(cap) : std::nullopt,
          clock != nullptr ? parse_frequency(clock) : std::nullopt};
}

std::optional<Joules> measured(double joules) {
  return std::isnan(joules) ? std::nullopt : std::optional(Joules(joules));
}

}  // namespace

Seconds together() {
  MPI_Barrier(MPI_COMM_WORLD);
  return Seconds(MPI_Wtime());
}

Recorder::Recorder(std::string file, Placement placement)
    : file_(std::move(file)), placement_(prepared(file_, std::move(placement))) {}

MeasuredRun Recorder::run_of(const std::string& region, Activity activity, const Problem& problem, Seconds time) {
  const joulecast_result result = monitor_.result(region);
  MeasuredRun run;
  run.name = run_name();
  run.activity = activity;
  run.configuration = {problem, 0, placement_, throttle_in_force()};
  if (activity != Activity::kernel) run.configuration.problem.kernel = to_text(activity);
  MPI_Comm_size(MPI_COMM_WORLD, &run.configuration.ranks);
  run.nodes = result.sockets[result.socket_count - 1].node + 1;
  run.time = time;
  run.window = std::max(time, Seconds(result.time_s));
  run.energies = {measured(result.package_j), measured(result.dram_j), std::nullopt, std::nullopt};
  run.other_load = std::round(100 * result.other_load) / 100;
  if (run.energies.package) run.meter = monitor_.meter();
  const joulecast_gpus_result gpus = monitor_.gpu_result(region);
  run.energies.gpu = measured(gpus.gpu_j);
  if (run.energies.gpu) run.metered_gpus = gpus.gpu_count;
  return run;
}

bool Recorder::save(const std::vector<MeasuredRun>& runs) const {
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (rank != 0 || file_.empty()) return true;
  std::vector<MeasuredRun> rows = runs;
  const std::string processor = NodeTopology().processor();
  for (MeasuredRun& row : rows) row.processor = processor;
  try {
    if (file_ == "-") {
      fmt::print("{}", runs_text(rows));
    } else {
      append_runs(file_, rows);
    }
    return true;
  } catch (const std::runtime_error& error) {
    fmt::print(stderr, "joulecast: {}\nThis was not saved:\n{}", error.what(), runs_text(rows));
    return false;
  }
}

}  // namespace joulecast
