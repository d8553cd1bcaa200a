// joulecast-gpu-probe: the measurements of a calibration on one GPU. It is built where CUDA is found.
#include <fmt/format.h>

#include <chrono>
#include <cmath>
#include <future>
#include <thread>

#include "apps/command_line.hpp"
#include "apps/exit_status.hpp"
#include "calib/gpu/workloads.hpp"
#include "calib/meters/nvml.hpp"
#include "kernels/kernel_list.hpp"
#include "sim/io/runs_file.hpp"
#include "sim/io/survey_json.hpp"
#include "sim/io/values.hpp"
#include "sim/model/csr.hpp"

namespace joulecast {
namespace {

using namespace std::chrono_literals;

constexpr Seconds warm_up(0.5);

template <class Clock = std::chrono::steady_clock>
Seconds now() {
  return Seconds(std::chrono::duration<double>(Clock::now().time_since_epoch()).count());
}

void sleep_for(Seconds time) { std::this_thread::sleep_for(std::chrono::duration<double>(time.value)); }

class GpuProbe {
 public:
  explicit GpuProbe(Seconds duration) : duration_(duration) {
    node_.processor = gpu_.name;
    node_.values = {
        {"gpu.per_node", gpu_.count}, {"gpu.memory", gpu_.memory.value}, {"gpu.single_speedup", gpu_.single_speedup}};
    try {
      nvml_ = Nvml::open();
      if (!nvml_) throw MeterError("NVML is not installed, or is switched off");
      index_ = nvml_->index_on_bus(gpu_.bus_id);
      node_.values["gpu.per_node"] = nvml_->count();
      node_.values["gpu.tdp"] = nvml_->power_limit(index_).value;
      next_step();
      node_.meter = "nvml";
      node_.other_load = nvml_->utilisation(index_) > 0.05 ? 1 : 0;
    } catch (const MeterError& error) {
      node_.why_no_meter = error.what();
    }
  }

  [[nodiscard]] const NodeSurvey& node() const { return node_; }

  [[nodiscard]] MeasuredRun idle() const {
    sleep_for(duration_);
    const Seconds start = now<std::chrono::system_clock>();
    return row(Activity::idle, {to_text(Activity::idle), {}, 0, default_block, {}}, start, duration_, duration_,
               mean_power());
  }

  [[nodiscard]] MeasuredRun repeated(Problem problem) const {
    const auto workload = make_gpu_workload(problem);
    // Batches last a few milliseconds or more, so that waiting for the GPU between them costs nothing.
    long batch = 1;
    const auto run_batch = [&] {
      const Seconds start = now();
      for (long turn = 0; turn < batch; ++turn) workload->turn();
      wait_for_gpu();
      return now() - start;
    };
    for (const Seconds end = now() + warm_up; now() < end;) batch *= run_batch() < Seconds(0.005) ? 2 : 1;

    const Seconds start = now<std::chrono::system_clock>();
    auto power = std::async(std::launch::async, [&] { return mean_power(); });
    Seconds window;
    double turns = 0;
    while (power.wait_for(0s) != std::future_status::ready) {
      window += run_batch();
      turns += static_cast<double>(batch);
    }

    for (const Activity activity : {Activity::gpu_copy, Activity::gpu_stream, Activity::gpu_gemm}) {
      if (problem.kernel == to_text(activity))
        return row(activity, problem, start, window / turns, window, power.get());
    }
    problem.sparse.device = Device::gpu;
    problem.sparse.iterations = static_cast<int>(std::min<double>(turns, max_iterations));
    window = window * std::min(1.0, max_iterations / turns);
    return row(Activity::kernel, problem, start, window, window, power.get());
  }

 private:
  /// Waits for the counter to move, and returns when that was and what it then showed.
  std::pair<Seconds, Joules> next_step() const {  // NOLINT(modernize-use-nodiscard): it is also the check that it moves
    const std::uint64_t before = nvml_->millijoules(index_);
    for (const Seconds end = now() + Seconds(2); now() < end; std::this_thread::sleep_for(1ms)) {
      if (const std::uint64_t count = nvml_->millijoules(index_); count != before)
        return {now(), Joules(static_cast<double>(count) / 1e3)};
    }
    throw MeterError("the GPU's energy counter does not move");
  }

  /// From one step of the counter to another, which takes the duration or a little more.
  [[nodiscard]] std::optional<Watts> mean_power() const {
    if (node_.meter.empty()) {
      sleep_for(duration_);
      return std::nullopt;
    }
    const auto [start, before] = next_step();
    sleep_for(duration_);
    const auto [end, after] = next_step();
    return (after - before) / (end - start);
  }

  [[nodiscard]] MeasuredRun row(Activity activity, const Problem& problem, Seconds start, Seconds time, Seconds window,
                                std::optional<Watts> power) const {
    MeasuredRun run;
    run.name = problem.kernel;
    run.activity = activity;
    run.configuration = {problem, 1, {1}, {}};
    run.start = start;
    run.time = time;
    run.window = window;
    if (power) run.energies.gpu = *power * window;
    run.metered_gpus = 1;
    run.meter = node_.meter;
    run.processor = node_.processor;
    return run;
  }

  Seconds duration_;
  GpuFacts gpu_ = first_gpu();
  NodeSurvey node_;
  std::unique_ptr<Nvml> nvml_;
  int index_ = 0;
};

/// Before the host spends a minute on a matrix that the GPU cannot take.
void check_size(const Problem& problem, Bytes memory) {
  const double n = problem.n;
  const bool is_sparse = problem.kernel == "spmv" || problem.kernel == "cg";
  const double entries = n * n * n * problem.sparse.stencil;
  Bytes needed(problem.kernel == "gpu-gemm" ? 24 * n * n : 16 * n);
  if (is_sparse) needed = Bytes(12 * entries + 44 * n * n * n);
  if (needed > memory) {
    throw InputError("--n", fmt::format("{} needs {:.4g} GiB on the GPU, which has {:.4g} GiB", problem.n,
                                        needed.value / 0x1p30, memory.value / 0x1p30));
  }
  if (is_sparse && entries > most_entries)
    throw InputError("--n", fmt::format("{} has more entries than 32-bit indices allow", problem.n));
}

int run(int argc, const char* const* argv) {
  Problem problem;
  std::vector<int> sizes;
  Seconds duration(3);
  std::string file;
  Placement placement{1};
  CLI::App app("Measures one thing on a GPU for \"joulecast calibrate\".", "joulecast-gpu-probe");
  app.add_option("what", problem.kernel)
      ->required()
      ->check(CLI::IsMember({"node", "idle", "gpu-copy", "gpu-stream", "gpu-gemm", "spmv", "cg"}));
  app.add_option("--n", sizes, "Bytes of a copy, doubles of a stream, orders of a product, or sides of a cube")
      ->delimiter(',')
      ->check(CLI::Range(1, 1 << 30));
  app.add_option("--stencil", problem.sparse.stencil, "Its points (default: 7)")->check(CLI::IsMember({7, 27}));
  add_parsed(app, "--time", duration, parse_duration, "TIME", "Of each measurement (default: 3s)");
  add_parsed(app, "--placement", placement, parse_placement, "A+B",
             "To write in the rows: 1+0 for two sockets (default: 1)");
  app.add_option("--runs", file, "Add the rows to this runs file (default: print them)")->type_name("FILE");
  if (const auto help = parse_command_line(app, argc, argv)) {
    fmt::print("{}", *help);
    return 0;
  }
  if ((problem.kernel == "node" || problem.kernel == "idle") != sizes.empty())
    throw InputError("node and idle take no --n, and the others need it");
  if (!file.empty()) check_appendable(file);

  const GpuProbe probe(std::max(duration, Seconds(0.1)));
  if (problem.kernel == "node") {
    fmt::print("{}\n", to_json(probe.node()));
    return 0;
  }
  for (const int n : sizes)
    check_size({problem.kernel, {}, n, default_block, {}, {}, problem.sparse},
               Bytes(probe.node().values.at("gpu.memory")));
  std::vector<MeasuredRun> runs;
  if (sizes.empty()) runs.push_back(probe.idle());
  for (const int n : sizes) {
    problem.n = n;
    runs.push_back(probe.repeated(problem));
  }
  for (MeasuredRun& each : runs) each.configuration.placement = placement;
  file.empty() ? fmt::print("{}", runs_text(runs)) : append_runs(file, runs);
  return 0;
}

}  // namespace
}  // namespace joulecast

int main(int argc, char** argv) {
  try {
    return joulecast::run(argc, argv);
  } catch (const std::exception& error) {
    fmt::print(stderr, "joulecast: {}\n", error.what());
    return dynamic_cast<const joulecast::InputError*>(&error) != nullptr ? joulecast::exit_bad_input
                                                                         : joulecast::exit_failed;
  }
}
