#include "calib/fit/run_model.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "kernels/ime_update.hpp"
#include "kernels/program_probes.hpp"
#include "sim/io/input_error.hpp"
#include "sim/model/feasibility.hpp"
#include "sim/model/governor.hpp"
#include "sim/model/gpu_model.hpp"
#include "sim/model/ledger.hpp"
#include "sim/model/messages.hpp"
#include "sim/model/noise.hpp"
#include "sim/model/parameters.hpp"
#include "sim/model/program_run.hpp"
#include "sim/sweep/process_pool.hpp"

namespace joulecast {
namespace {

/// The runs did take place, so neither a lack of nodes nor of memory can have stopped them.
Platform roomy(Platform platform) {
  for (const char* key : {"nodes", "node.memory"}) parameter_named(key).set(platform, parameter_named(key).max);
  platform.gpu.memory = Bytes(parameter_named("gpu.memory").max);
  return platform;
}

std::vector<int> ranks_by_socket(const MeasuredRun& run, const Platform& platform) {
  if (run.activity == Activity::idle)
    return std::vector<int>(run.metered_sockets.value_or(run.nodes * platform.node.sockets));
  const Layout layout(run.configuration.ranks, run.configuration.placement);
  std::vector<int> ranks(static_cast<std::size_t>(run.nodes) * layout.sockets_per_node());
  for (int socket = 0; socket < layout.sockets(); ++socket) ranks[socket] = layout.ranks_on(socket);
  return ranks;
}

WorkProfile one_pass(const Work& each, const std::vector<int>& ranks) {
  WorkProfile::Stretch pass{1, {}};
  for (int socket = 0; socket < std::ssize(ranks); ++socket) {
    const int count = ranks[socket];
    if (count == 0) continue;
    const Work all{each.work_class, each.precision, each.flops * count, each.bytes * count, each.working_set * count};
    pass.parts.push_back({socket, count, all, each.flops, each.bytes});
  }
  return {{pass}, each.work_class};
}

WorkProfile one_call(const MeasuredRun& run) {
  const double n = run.configuration.problem.n;
  Work work{WorkClass::transfer, Precision::double_precision, {}, Bytes(n), {}};
  if (run.activity != Activity::gpu_copy) work.work_class = WorkClass::gpu;
  if (run.activity == Activity::gpu_stream) std::tie(work.flops, work.bytes) = std::pair(Flops(2 * n), Bytes(24 * n));
  if (run.activity == Activity::gpu_gemm)
    std::tie(work.flops, work.bytes) = std::pair(Flops(2 * n * n * n), Bytes(24 * n * n));
  return {{{1, {{0, 1, work, work.flops, work.bytes}}}}, WorkClass::gpu};
}

/// The models of kernels, by what must be simulated for them.
std::map<Configuration, std::vector<RunModel*>> by_configuration(std::span<RunModel> models) {
  std::map<Configuration, std::vector<RunModel*>> groups;
  for (RunModel& model : models) {
    if (model.run().activity == Activity::kernel) groups[model.run().configuration].push_back(&model);
  }
  return groups;
}

}  // namespace

RunModel::RunModel(MeasuredRun run, const Platform& platform)
    : run_(std::move(run)),
      ranks_(ranks_by_socket(run_, platform)),
      fullest_(std::ranges::max_element(ranks_) - ranks_.begin()) {
  Configuration asked = run_.configuration;
  if (run_.drives_gpus()) asked.problem.sparse.device = Device::gpu;
  if (run_.activity != Activity::idle && run_.activity != Activity::ping_pong && run_.activity != Activity::counted) {
    if (const auto reason = infeasibility(roomy(platform), asked)) {
      throw InputError(run_.place, fmt::format("the run does not fit {} ({}); choose a platform with such nodes",
                                               platform.name, *reason));
    }
  }
  const int n = asked.problem.n;
  if (run_.activity == Activity::stream) profile_ = one_pass(update_work(asked.problem.precision, n, n), ranks_);
  if (run_.activity == Activity::gemm) profile_ = one_pass(GemmProbe::work(n), ranks_);
  if (run_.activity == Activity::plain_loop) profile_ = one_pass(PlainProbe::work(n), ranks_);
  if (is_gpu_probe(run_.activity)) profile_ = one_call(run_);
  // Idle GPUs that the platform does not know of are part of the rest of a node.
  if (platform.gpu.per_node == 0) run_.energies.gpu.reset();
}

bool RunModel::predicts_time() const {
  return run_.activity != Activity::idle && run_.activity != Activity::polling && run_.activity != Activity::counted;
}

Hertz RunModel::top(const Platform& platform) const {
  return top_clock(platform, run_.configuration.throttle, profile_.main_class);
}

RunModel::Forecast RunModel::forecast(const Platform& platform) const {
  const Forecast at_top = forecast_at(platform, top(platform));
  const Watts allowed = power_limit(platform, run_.configuration.throttle) - anchor_.headroom;
  // A counted run's time is not modelled, so nothing says what it would draw at another clock.
  if (at_top.fullest_package <= allowed || run_.activity == Activity::counted) return at_top;
  const auto draw = [&](Hertz clock) { return forecast_at(platform, clock).fullest_package; };
  return forecast_at(platform, highest_clock(platform, top(platform), allowed, draw));
}

WorkProfile::Price RunModel::price(const Platform& platform, std::span<const OperatingPoint> points) const {
  if (is_program_probe(run_.activity)) return profile_.price(for_programs(platform), points);
  if (run_.activity != Activity::counted && run_.activity != Activity::program) return profile_.price(platform, points);
  const OperatingPoint& point = points[fullest_];
  const Configuration& asked = run_.configuration;
  if (run_.activity == Activity::counted) {
    const Load load =
        load_of(platform, {WorkClass::streaming, asked.problem.precision, run_.flops, run_.dram_bytes, {}}, 1);
    return {{}, package_energy(platform, load, point), load.dram_bytes};
  }
  const double sockets = 1.0 * asked.ranks / ranks_[fullest_];
  const Load load{{},
                  work_.arithmetic * work_.computing * asked.ranks,
                  platform.memory.socket_bandwidth * work_.streaming * sockets};
  return {work_.computing / point.speed + work_.streaming / point.bandwidth, package_energy(platform, load, point),
          load.dram_bytes};
}

RunModel::Forecast RunModel::forecast_at(const Platform& platform, Hertz clock) const {
  std::vector<OperatingPoint> points(ranks_.size(), operating_point(platform, clock));
  for (std::size_t socket = 0; socket < anchor_.clocks.size(); ++socket) {
    if (anchor_.clocks[socket] > 1)
      points[socket] = operating_point(platform, std::min(top(platform), clock * anchor_.clocks[socket]));
  }
  const int metered = run_.metered_sockets.value_or(static_cast<int>(ranks_.size()));
  Forecast forecast{run_.time, {}, platform.power.dram_idle * metered, {}, {}, {}};
  int empty = metered;
  for (std::size_t socket = 0; socket < ranks_.size(); ++socket) {
    if (ranks_[socket] == 0) continue;
    forecast.package_floor += polling_power(platform, ranks_[socket], points[socket]);
    --empty;
  }
  forecast.package_floor += platform.power.idle * empty;

  const Configuration& asked = run_.configuration;
  const WorkProfile::Price work = price(platform, points);
  if (run_.activity == Activity::ping_pong) {
    forecast.time = ping_pong_time(platform, asked.placement, Bytes(asked.problem.n));
  } else if (predicts_time()) {
    const Seconds delay = anchor_.delay + (platform.message_overhead - anchor_.overhead) * messages_in_line_;
    forecast.time = std::max(work.busy + delay, work.busy / 2) * noise_stretch(platform, anchor_.exposed_nodes);
  }
  const Joules package = work.package + anchor_.package;
  forecast.fullest_package = polling_power(platform, ranks_[fullest_], points[fullest_]) +
                             package / forecast.time * (1.0 * ranks_[fullest_] / std::max(1, asked.ranks));
  // A stream's window is passes from end to end.
  const double times = run_.fills_window() ? run_.window / run_.time : 1;
  forecast.package_work = package * times;
  forecast.dram_work = work.dram_bytes * platform.power.dram_per_byte * times + anchor_.dram;
  add_gpus(forecast, platform, work.gpu * times);
  return forecast;
}

void RunModel::add_gpus(Forecast& forecast, const Platform& platform, Joules work) const {
  const int all = platform.gpu.per_node * run_.nodes;
  const int driven = run_.drives_gpus() ? run_.configuration.ranks : 0;
  // A meter that does not cover all GPUs has the driven ones first.
  const int metered = run_.metered_gpus.value_or(all);
  forecast.gpu_floor = gpu_floor(platform.gpu, metered, std::min(metered, driven));
  forecast.gpu_work = work * (driven > metered ? 1.0 * metered / driven : 1);
  forecast.other_gpus = gpu_floor(platform.gpu, all, driven) - forecast.gpu_floor +
                        (work - forecast.gpu_work) / std::max(run_.window, forecast.time);
}

Energies RunModel::energies(const Platform& platform, const Forecast& forecast, Seconds window) const {
  const Joules package = forecast.package_floor * window + forecast.package_work;
  const Joules dram = forecast.dram_floor * window + forecast.dram_work;
  const Joules gpu = forecast.gpu_floor * window + forecast.gpu_work;
  const Joules all = package + dram + gpu + forecast.other_gpus * window;
  return {package, dram, run_.sum_holds_gpus ? all : package + dram, wall_energy(platform, all, window, run_.nodes),
          gpu};
}

Watts RunModel::busiest_package(const Platform& platform) const {
  const int most = ranks_[fullest_];
  const Watts polling = polling_power(platform, most, operating_point(platform, top(platform)));
  if (most == 0) return polling;
  const Watts work = forecast(platform).package_work / std::max(run_.window, run_.time);
  return polling + std::max(work * (1.25 * most / run_.configuration.ranks), polling * 0.01);
}

void RunModel::anchor(const Platform& platform, const Bill& simulated) {
  Joules package = simulated.package;
  Joules dram = simulated.dram;
  Hertz slowest = top(platform);
  std::vector<OperatingPoint> points(simulated.sockets.size());
  for (std::size_t socket = 0; socket < points.size(); ++socket) {
    if (ranks_[socket] > 0) {
      points[socket] = operating_point(platform, simulated.sockets[socket].mean_clock);
      slowest = std::min(slowest, points[socket].clock);
    }
    package -= polling_power(platform, ranks_[socket], points[socket]) * simulated.time;
    dram -= platform.power.dram_idle * simulated.time;
  }
  const WorkProfile::Price work = profile_.price(platform, points);
  anchor_ = {simulated.time / noise_stretch(platform, simulated.exposed_nodes) - work.busy,
             simulated.exposed_nodes,
             platform.message_overhead,
             package - work.package,
             dram - work.dram_bytes * platform.power.dram_per_byte,
             {},
             {}};
  const bool binds = slowest < top(platform) * (1 - 1e-9);
  for (std::size_t socket = 0; socket < points.size() && binds; ++socket)
    anchor_.clocks.push_back(points[socket].clock / slowest);
  const Watts left =
      power_limit(platform, run_.configuration.throttle) - forecast_at(platform, slowest).fullest_package;
  anchor_.headroom = binds ? left : std::min(left, Watts());
}

void RunModel::learn_overhead(const Platform& platform, const Bill& simulated) {
  messages_in_line_ = 0;
  const Seconds more = simulated.time - forecast(platform).time;
  messages_in_line_ = std::max(0.0, more / (platform.message_overhead - anchor_.overhead));
}

void add_profiles(std::span<RunModel> models) {
  const auto groups = by_configuration(models);
  if (groups.empty()) return;
  std::vector<Configuration> configurations;
  configurations.reserve(groups.size());
  for (const auto& [configuration, group] : groups) configurations.push_back(configuration);
  const auto profiles = profiles_of(configurations);
  for (auto found = profiles.begin(); const auto& [configuration, group] : groups) {
    if (const auto* refusal = std::get_if<std::string>(&*found)) throw InputError(group.front()->run().place, *refusal);
    for (RunModel* model : group) model->set_profile(std::get<WorkProfile>(*found));
    ++found;
  }
}

void simulate_runs(std::span<RunModel> models, const Platform& platform, Lesson lesson, const Workers& workers,
                   const std::string& stage) {
  const auto groups = by_configuration(models);
  const auto shared = std::make_shared<const Platform>(roomy(platform));
  std::vector<Case> cases;
  cases.reserve(groups.size());
  for (const auto& [configuration, group] : groups) cases.push_back({shared, configuration});
  const auto learn = [&](const Result& result) {
    const std::vector<RunModel*>& group = groups.at(result.asked.configuration);
    const std::string& place = group.front()->run().place;
    if (result.failed()) throw std::runtime_error(fmt::format("{}: its simulation {}", place, result.status));
    if (!result.prediction) throw InputError(place, result.status);
    for (RunModel* model : group) (model->*lesson)(platform, result.prediction->bill);
  };
  const auto show = [&](const Progress& progress) { workers.show(stage, progress); };
  if (const int signal = run_sweep(cases, Fidelity::sampled, workers.jobs, learn, show)) {
    throw Interrupted(signal);
  }
}

}  // namespace joulecast
