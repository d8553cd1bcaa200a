#include "sim/sweep/mix.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "sim/model/feasibility.hpp"

namespace joulecast {
namespace {

struct Job {
  const Result* plain;
  double share;  // of the node time
};

std::vector<Job> jobs_of(std::span<const Result> results, const Simulated& simulated, const Goal& goal,
                         const Platform* platform) {
  std::vector<Job> jobs;
  for (const auto& [kernel, share] : goal.mix) {
    std::vector<const Result*> own;
    std::set<const Result*> seen = {nullptr};
    for (const Result& result : results) {
      if (result.asked.platform.get() != platform || result.asked.configuration.problem.kernel != kernel) continue;
      const Result* plain = find_figures(simulated, result.asked.unthrottled());
      if (seen.insert(plain).second) own.push_back(plain);
    }
    if (own.empty()) return {};
    for (const Result* plain : own) jobs.push_back({plain, share / static_cast<double>(own.size())});
  }
  return jobs;
}

void add(Cost& sum, const Job& job, const Cost& cost) {
  const Configuration& run = job.plain->asked.configuration;
  const double runs_per_node = job.share / job.plain->cost().time.value;
  const double runs = runs_per_node / nodes_needed(run.ranks, run.placement);
  sum = {sum.time + cost.time * runs_per_node, sum.energy + cost.energy * runs, sum.wall + cost.wall * runs};
}

MixSetting price(const Throttle& throttle, const std::vector<Job>& jobs, const Simulated& simulated,
                 const Limits& limits) {
  MixSetting setting{throttle, "ok"};
  setting.merit.within_limits = true;
  for (const Job& job : jobs) {
    Case asked = job.plain->asked;
    asked.configuration.throttle = throttle;
    const Result& result = simulated.at(asked);
    if (!result.prediction) return {throttle, result.status};
    add(setting.cost, job, result.cost());
    setting.worst_slowdown = std::max(setting.worst_slowdown, result.cost().time / job.plain->cost().time - 1);
    if (!within_limits(limits, result, job.plain->cost().time)) setting.merit.within_limits = false;
  }
  return setting;
}

void pick(MixChoice& choice, Objective objective) {
  const auto best = std::ranges::min_element(choice.settings, {}, [&](const MixSetting& each) {
    return std::pair(!each.merit.within_limits, preference(objective, each.cost, each.throttle));
  });
  if (!best->merit.within_limits) return;
  choice.best = best - choice.settings.begin();
  best->merit.recommended = true;
  for (MixSetting& other : choice.settings) {
    other.merit.tied = other.merit.within_limits && !other.merit.recommended &&
                       score(objective, other.cost) < score(objective, best->cost) * (1 + choice.margin);
  }
}

}  // namespace

std::vector<MixChoice> choose_for_mix(std::span<const Result> results, const Simulated& simulated, const Goal& goal) {
  std::vector<MixChoice> choices;
  if (goal.mix.empty()) return choices;
  std::vector<Throttle> throttles;
  for (std::set<Throttle> seen; const Result& result : results) {
    const auto& [platform, run] = result.asked;
    if (seen.insert(run.throttle).second) throttles.push_back(run.throttle);
    if (choices.empty() || choices.back().platform != platform.get()) choices.push_back({platform.get()});
  }
  for (MixChoice& choice : choices) {
    const std::vector<Job> jobs = jobs_of(results, simulated, goal, choice.platform);
    if (jobs.empty()) continue;
    for (const Job& job : jobs) {
      add(choice.plain, job, job.plain->cost());
      choice.margin += job.share * tie_margin(goal.objective, *job.plain);
    }
    for (const Throttle& throttle : throttles) choice.settings.push_back(price(throttle, jobs, simulated, goal.limits));
    pick(choice, goal.objective);
  }
  return choices;
}

std::vector<Record> mix_records(std::span<const MixChoice> choices) {
  std::vector<Record> records;
  for (const MixChoice& choice : choices) {
    for (const MixSetting& setting : choice.settings) {
      const auto figure = [&](const Cell& cell) { return setting.status == "ok" ? cell : Cell(); };
      records.push_back({{"platform", choice.platform->name},
                         {"power_cap_w", cell_of(setting.throttle.power_cap)},
                         {"frequency_ghz", cell_of(setting.throttle.frequency, 1e9)},
                         {"status", setting.status},
                         {"node_time_ratio", figure(setting.cost.time / choice.plain.time)},
                         {"energy_ratio", figure(setting.cost.energy / choice.plain.energy)},
                         {"wall_ratio", figure(setting.cost.wall / choice.plain.wall)},
                         {"worst_slowdown", figure(setting.worst_slowdown)},
                         {"within_limits", figure(flag(setting.merit.within_limits))},
                         {"recommended", figure(flag(setting.merit.recommended))},
                         {"tied", figure(flag(setting.merit.tied))}});
    }
  }
  return records;
}

}  // namespace joulecast
