#include "sim/sweep/search.hpp"

#include <algorithm>
#include <utility>

#include "sim/model/feasibility.hpp"
#include "sim/model/governor.hpp"
#include "sim/model/gpu_model.hpp"
#include "sim/model/ledger.hpp"
#include "sim/sweep/sweep.hpp"

namespace joulecast {
namespace {

// A profile sees a few dozen steps of each phase, and takes the ranks of a socket to start each step together.
constexpr double trust_in_profile = 0.85;
// At the full fidelity, the luck of its messages can make a run under a cap a little faster than its twin.
constexpr double trust_in_twin = 0.97;

/// The bound of a row's work, and of each second beyond it.
std::pair<Cost, Cost> bounds(const Case& asked, const WorkProfile& profile) {
  const Platform& platform = *asked.platform;
  const Configuration& run = asked.configuration;
  const Layout layout(run.ranks, run.placement);
  const Hertz top = top_clock(platform, run.throttle, profile.main_class);
  const auto most = [&](Hertz clock) {
    return most_power(platform, std::ranges::max(run.placement), operating_point(platform, clock));
  };
  const OperatingPoint lowest =
      operating_point(platform, highest_clock(platform, top, power_limit(platform, run.throttle), most));
  const auto price_at = [&](const OperatingPoint& point) {
    return profile.price(platform, std::vector(layout.sockets(), point));
  };
  const auto cost_of = [&](Seconds time, Joules energy) {
    return Cost{time, energy, wall_energy(platform, energy, time, layout.nodes())};
  };
  const OperatingPoint waiting = run.problem.tuning.dvfs == Dvfs::none
                                     ? lowest
                                     : operating_point(platform, std::min(lowest.clock, platform.clock.min));
  Watts floor =
      platform.power.dram_idle * layout.sockets() +
      gpu_floor(platform.gpu, platform.gpu.per_node * layout.nodes(), is_on_gpu(profile.main_class) ? run.ranks : 0);
  for (int socket = 0; socket < layout.sockets(); ++socket)
    floor += polling_power(platform, layout.ranks_on(socket), waiting);
  const Seconds time = price_at(operating_point(platform, top)).socket_time / layout.busy_sockets();
  const WorkProfile::Price work = price_at(lowest);
  const Joules energy = floor * time + work.package + work.gpu + work.dram_bytes * platform.power.dram_per_byte;
  return {cost_of(time * trust_in_profile, energy * trust_in_profile), cost_of(Seconds(1), floor * Seconds(1))};
}

}  // namespace

Search::Search(const Scenario& scenario, const Simulated& simulated)
    : goal_(scenario.goal), simulated_(simulated), knows_fastest_(!goal_.limits.slowdown) {
  for (const Case& each : scenario.cases) {
    if (!infeasibility(*each.platform, each.configuration)) rows_of_twin_[each.unthrottled()].push_back(each);
  }
  std::vector<Configuration> configurations;
  configurations.reserve(rows_of_twin_.size());
  for (const auto& [twin, rows] : rows_of_twin_) configurations.push_back(twin.configuration);
  const auto profiles = profiles_of(configurations);
  for (auto profile = profiles.begin(); const auto& [twin, rows] : rows_of_twin_) {
    // A kernel that refuses its ranks has no bound, so a worker will say why.
    const WorkProfile* work = std::get_if<WorkProfile>(&*profile++);
    if (work == nullptr) continue;
    for (const Case& row : rows) bounds_[row] = bounds(row, *work);
  }
}

void Search::learn(const Result& result, bool is_row) {
  if (!result.prediction) return;
  Leaders& leaders = leaders_.try_emplace(ProblemKey::of(result.asked), Leaders{result.cost().time, {}}).first->second;
  leaders.fastest = std::min(leaders.fastest, result.cost().time);
  if (is_row && !knows_fastest_) unjudged_.push_back(result.asked);
  if (!is_row || !knows_fastest_ || !within_limits(goal_.limits, result, leaders.fastest)) return;
  // A better row may yet come with a wider margin, from more sampling error or another platform.
  const double to_beat = score(goal_.objective, result.cost()) * (1 + 1.5 * tie_margin(goal_.objective, result));
  leaders.to_beat = std::min(leaders.to_beat.value_or(to_beat), to_beat);
}

void Search::settle_fastest() {
  knows_fastest_ = true;
  for (const Case& row : std::exchange(unjudged_, {})) learn(simulated_.at(row), true);
}

Cost Search::least_cost(const Case& asked) const {
  const auto found = bounds_.find(asked);
  if (found == bounds_.end()) return {};
  const auto& [alone, each] = found->second;
  const Result* twin = find_figures(simulated_, asked.unthrottled());
  const double more = twin == nullptr ? 0 : std::max(0.0, (twin->cost().time * trust_in_twin - alone.time).value);
  return {alone.time + each.time * more, alone.energy + each.energy * more, alone.wall + each.wall * more};
}

bool Search::row_can_win(const Case& asked) const {
  const Cost least = least_cost(asked);
  // A mix needs every row of its kernels.
  if (goal_.mix.contains(asked.configuration.problem.kernel) || least.time == Seconds()) return true;
  const auto found = leaders_.find(ProblemKey::of(asked));
  // Until one row has figures, there would be nothing to show for this problem.
  if (found == leaders_.end()) return true;
  const auto& [fastest, to_beat] = found->second;
  return goal_.limits.allow_time(least.time, fastest) && (!to_beat || score(goal_.objective, least) < *to_beat);
}

bool Search::can_win(const Case& asked) const {
  const auto rows = rows_of_twin_.find(asked);
  if (rows == rows_of_twin_.end()) return row_can_win(asked);
  return std::ranges::any_of(rows->second, [&](const Case& row) { return row_can_win(row); });
}

std::vector<Case> Search::in_order(std::vector<Case> cases) const {
  std::map<Case, double> promise;
  for (const auto& [twin, rows] : rows_of_twin_) {
    const Result* known = find_figures(simulated_, twin);
    promise[twin] = score(knows_fastest_ ? goal_.objective : Objective::time,
                          known != nullptr ? known->cost() : least_cost(rows.front()));
  }
  std::ranges::stable_sort(cases, {}, [&](const Case& each) { return promise[each.unthrottled()]; });
  return cases;
}

}  // namespace joulecast
