#include "calib/fit/run_model.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <sstream>

#include "kernels/ime_update.hpp"
#include "sim/io/files.hpp"
#include "sim/io/input_error.hpp"
#include "sim/io/profile_json.hpp"
#include "sim/model/feasibility.hpp"
#include "sim/model/governor.hpp"
#include "sim/model/ledger.hpp"
#include "sim/model/messages.hpp"
#include "sim/model/noise.hpp"
#include "sim/model/parameters.hpp"
#include "sim/sweep/process_pool.hpp"

namespace joulecast {
namespace {

/// The runs did take place, so neither a lack of nodes nor of memory can have stopped them.
Platform roomy(Platform platform) {
  for (const char* key : {"nodes", "node.memory"}) parameter_named(key).set(platform, parameter_named(key).max);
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

WorkProfile one_pass(const Problem& problem, const std::vector<int>& ranks) {
  const Work each = update_work(problem.precision, problem.n, problem.n);
  WorkProfile::Stretch pass{1, {}};
  for (int socket = 0; socket < std::ssize(ranks); ++socket) {
    const int count = ranks[socket];
    if (count == 0) continue;
    const Work all{each.work_class, each.precision, each.flops * count, each.bytes * count, each.working_set * count};
    pass.parts.push_back({socket, count, all, each.flops, each.bytes});
  }
  return {{pass}};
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
    : run_(std::move(run)), ranks_(ranks_by_socket(run_, platform)) {
  const Configuration& asked = run_.configuration;
  if (run_.activity == Activity::kernel || run_.activity == Activity::stream || run_.activity == Activity::polling) {
    if (const auto reason = infeasibility(roomy(platform), asked.ranks, asked.placement, asked.throttle)) {
      throw InputError(run_.place, fmt::format("the run does not fit {} ({}); choose a platform with such nodes",
                                               platform.name, *reason));
    }
  }
  points_.assign(ranks_.size(), operating_point(platform, top_clock(platform, asked.throttle, WorkClass::streaming)));
  if (run_.activity == Activity::stream) profile_ = one_pass(asked.problem, ranks_);
}

bool RunModel::predicts_time() const {
  return run_.activity == Activity::kernel || run_.activity == Activity::stream || run_.activity == Activity::ping_pong;
}

RunModel::Forecast RunModel::forecast(const Platform& platform) const {
  const int metered = run_.metered_sockets.value_or(static_cast<int>(ranks_.size()));
  Forecast forecast{run_.time, {}, platform.power.dram_idle * metered, {}, {}};
  int empty = metered;
  for (std::size_t socket = 0; socket < ranks_.size(); ++socket) {
    if (ranks_[socket] == 0) continue;
    forecast.package_floor += polling_power(platform, ranks_[socket], points_[socket]);
    --empty;
  }
  forecast.package_floor += platform.power.idle * empty;

  const Problem& problem = run_.configuration.problem;
  WorkProfile::Price price = profile_.price(platform, points_);
  if (run_.activity == Activity::ping_pong) {
    forecast.time = ping_pong_time(platform, run_.configuration.placement, Bytes(problem.n));
  } else if (run_.activity == Activity::counted) {
    const Load load = load_of(platform, {WorkClass::streaming, problem.precision, run_.flops, run_.dram_bytes, {}}, 1);
    price = {{}, package_energy(platform, load, points_.front()), load.dram_bytes};
  } else if (predicts_time()) {
    const Seconds delay = anchor_.delay + (platform.message_overhead - anchor_.overhead) * messages_in_line_;
    forecast.time = std::max(price.busy + delay, price.busy / 2) * noise_stretch(platform, anchor_.exposed_nodes);
  }
  // A stream's window is passes from end to end.
  const double times = run_.activity == Activity::stream ? run_.window / run_.time : 1;
  forecast.package_work = price.package * times + anchor_.package;
  forecast.dram_work = price.dram_bytes * platform.power.dram_per_byte * times + anchor_.dram;
  return forecast;
}

Energies RunModel::energies(const Platform& platform, const Forecast& forecast, Seconds window) const {
  const Joules package = forecast.package_floor * window + forecast.package_work;
  const Joules dram = forecast.dram_floor * window + forecast.dram_work;
  return {package, dram, package + dram, wall_energy(platform, package + dram, window, run_.nodes)};
}

Watts RunModel::busiest_package(const Platform& platform) const {
  const int most = std::ranges::max(ranks_);
  if (most == 0) return platform.power.idle;
  const Watts work = forecast(platform).package_work / std::max(run_.window, run_.time);
  return polling_power(platform, most, points_.front()) + work * (1.25 * most / run_.configuration.ranks);
}

void RunModel::anchor(const Platform& platform, const Bill& simulated) {
  Joules package = simulated.package;
  Joules dram = simulated.dram;
  for (std::size_t socket = 0; socket < simulated.sockets.size(); ++socket) {
    if (ranks_[socket] > 0) points_[socket] = operating_point(platform, simulated.sockets[socket].mean_clock);
    package -= polling_power(platform, ranks_[socket], points_[socket]) * simulated.time;
    dram -= platform.power.dram_idle * simulated.time;
  }
  const WorkProfile::Price price = profile_.price(platform, points_);
  anchor_ = {simulated.time / noise_stretch(platform, simulated.exposed_nodes) - price.busy, simulated.exposed_nodes,
             platform.message_overhead, package - price.package,
             dram - price.dram_bytes * platform.power.dram_per_byte};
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
  const ProcessPool::Exit exit =
      run_to_end({program_folder() / "joulecast-worker", "profile"}, to_json(configurations));
  if (exit.status != 0 || exit.signal != 0) throw std::runtime_error(cause_of_failure(exit));
  std::istringstream lines(exit.output);
  for (const auto& [configuration, group] : groups) {
    std::string line;
    std::getline(lines, line);
    if (!line.starts_with('[')) throw InputError(group.front()->run().place, line);
    const WorkProfile profile = profile_from_json(line);
    for (RunModel* model : group) model->set_profile(profile);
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
  if (const int signal = run_sweep(cases, Fidelity::sampled, workers.jobs, learn, show).interruption) {
    throw Interrupted(signal);
  }
}

}  // namespace joulecast
