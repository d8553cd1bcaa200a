#include "sim/schedule/profiles.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "kernels/kernel_list.hpp"
#include "sim/model/feasibility.hpp"
#include "sim/model/governor.hpp"
#include "sim/model/ledger.hpp"

namespace joulecast {
namespace {

constexpr const char* default_kernel = "pdgemm";

/// Every core at work, as far as the TDP allows, and the memory half busy.
Watts loaded_node(const Platform& platform) {
  const OperatingPoint point = operating_point(platform, top_clock(platform, {}, WorkClass::dense));
  const Watts package = std::min(platform.socket.tdp, most_power(platform, platform.socket.cores, point));
  const Watts dram = platform.power.dram_idle + platform.memory.socket_bandwidth * platform.power.dram_per_byte / 2;
  return at_plug(platform, platform.node.sockets * (package + dram) + idle_gpus(platform));
}

/// A kernel that needs a square grid takes the largest one that fits.
Case case_of(const Setup& setup, Problem problem, int ranks, const Placement& placement) {
  const KernelName& kernel = kernel_named(problem.kernel);
  if (const int side = static_cast<int>(std::sqrt(ranks)); kernel.grid == GridShape::square) ranks = side * side;
  problem.grid = usual_grid(problem, ranks);
  return {setup.platform, {problem, ranks, placement, {setup.power_cap, {}}}};
}

/// One node, with a matrix far beyond its caches.
Case typical_case(const Setup& setup) {
  const Platform& platform = *setup.platform;
  const int order = static_cast<int>(std::min(16384.0, std::sqrt(platform.node.memory.value / 128)));
  const std::string& kernel = setup.job_power.kernel;
  Problem problem{kernel.empty() ? default_kernel : kernel, {}, order, default_block, {}};
  // A point takes as much room as some 20 entries of a dense matrix.
  if (kernel_named(problem.kernel).is_sparse()) problem.n = static_cast<int>(std::cbrt(order / 20.0 * order));
  return case_of(setup, problem, ranks_per_node(full_placement(platform)), full_placement(platform));
}

class Profiler {
 public:
  Profiler(const ScheduleScenario& scenario, Fidelity fidelity, const Workers& workers)
      : scenario_(scenario), fidelity_(fidelity), workers_(workers) {
    for (const Setup& row : scenario.rows) {
      for (const Setup& setup : {row.essence(), row.baseline()}) setups_.emplace(profile_key(setup), setup);
      if (row.policy->aim == Aim::windows) widest_ = std::max(widest_, scenario.cluster(row).nodes);
    }
  }

  std::map<ProfileKey, Profiles> run() {
    std::set<Case> cases;
    for (const auto& [key, setup] : setups_) {
      for (const KernelJob& job : scenario_.jobs_of(setup).kernels) {
        for (const auto& each : cases_of(job, setup)) cases.insert(each.second);
      }
      if (needs_typical_run(setup)) cases.insert({typical_case(setup), typical_case(setup).unthrottled()});
    }
    simulate(cases);
    std::map<ProfileKey, Profiles> all;
    for (const auto& [key, setup] : setups_) {
      Profiles& profiles = all[key];
      for (const KernelJob& job : scenario_.jobs_of(setup).kernels)
        profiles.kernels.push_back(kernel_profile(job, setup));
      profiles.trace = trace_profile(setup);
    }
    return all;
  }

 private:
  [[nodiscard]] bool needs_typical_run(const Setup& setup) const {
    return scenario_.jobs_of(setup).kernels.empty() && (setup.power_cap || !setup.job_power.kernel.empty());
  }

  /// By their nodes: those asked for, and for green-window the next three, then steps of a half more.
  [[nodiscard]] std::map<int, Case> cases_of(const KernelJob& job, const Setup& setup) const {
    const Placement placement =
        job.placement.empty() ? full_placement(*setup.platform, job.problem.sparse.device) : job.placement;
    const int each = ranks_per_node(placement);
    std::map<int, Case> cases;
    if (job.ranks > 0)
      cases.emplace(nodes_needed(job.ranks, placement), case_of(setup, job.problem, job.ranks, placement));
    for (const int nodes : job.nodes) {
      if (nodes * each > max_ranks)
        throw InputError(job.place, fmt::format("{} nodes are over the limit of {} ranks", nodes, max_ranks));
      cases.emplace(nodes, case_of(setup, job.problem, nodes * each, placement));
    }
    const int least = cases.begin()->first;
    const int most = std::min({widest_, job.most_nodes.value_or(4 * cases.rbegin()->first), max_ranks / each});
    for (int nodes = least + 1; nodes <= most;
         nodes = nodes < least + 3 ? nodes + 1 : std::max(nodes + 1, std::min(most, nodes * 3 / 2))) {
      cases.emplace(nodes, case_of(setup, job.problem, nodes * each, placement));
    }
    return cases;
  }

  void simulate(const std::set<Case>& cases) {
    if (cases.empty()) return;
    const auto keep = [&](const Result& result) { results_.emplace(result.asked, result); };
    const auto show = [&](const Progress& progress) { workers_.show("job profiles", progress); };
    if (const int signal = run_sweep({cases.begin(), cases.end()}, fidelity_, workers_.jobs, keep, show))
      throw Interrupted(signal);
    for (const auto& [asked, result] : results_) {
      if (result.failed())
        throw std::runtime_error(
            fmt::format("the profile of {} {}", asked.configuration.problem.kernel, result.status));
    }
  }

  [[nodiscard]] KernelProfile kernel_profile(const KernelJob& job, const Setup& setup) const {
    KernelProfile profile;
    for (const auto& [nodes, asked] : cases_of(job, setup)) {
      if (profile.usual_nodes == 0) profile.usual_nodes = nodes;
      const Result& result = profile.runs.emplace(nodes, results_.at(asked)).first->second;
      if (!result.prediction) continue;
      const Configuration& run = result.asked.configuration;
      const Watts unused = (nodes - nodes_needed(run.ranks, run.placement)) * idle_node(*setup.platform);
      profile.shapes.push_back({nodes, result.cost().time, (result.cost().wall / result.cost().time + unused) / nodes});
    }
    return profile;
  }

  [[nodiscard]] TraceProfile trace_profile(const Setup& setup) const {
    TraceProfile profile{loaded_node(*setup.platform)};
    if (!needs_typical_run(setup)) return profile;
    const auto cost_of = [&](const Case& asked, const char* key) {
      const Result& result = results_.at(asked);
      if (!result.prediction) throw InputError(scenario_.place(key), result.status);
      return result.cost();
    };
    const Cost plain = cost_of(typical_case(setup).unthrottled(), "job_power");
    const Cost capped = cost_of(typical_case(setup), "power_cap");
    if (!setup.job_power.kernel.empty()) profile.loaded = plain.wall / plain.time;
    const Watts idle = idle_node(*setup.platform);
    profile.stretch = capped.time / plain.time;
    profile.power_factor = (capped.wall / capped.time - idle) / (plain.wall / plain.time - idle);
    return profile;
  }

  const ScheduleScenario& scenario_;
  Fidelity fidelity_;
  const Workers& workers_;
  std::map<ProfileKey, Setup> setups_;
  std::map<Case, Result> results_;
  int widest_ = 0;  // to which any job is widened
};

}  // namespace

ProfileKey profile_key(const Setup& setup) { return {setup.platform.get(), setup.power_cap, setup.job_power.kernel}; }

std::map<ProfileKey, Profiles> profile_jobs(const ScheduleScenario& scenario, Fidelity fidelity,
                                            const Workers& workers) {
  return Profiler(scenario, fidelity, workers).run();
}

}  // namespace joulecast
