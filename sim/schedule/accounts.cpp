#include "sim/schedule/accounts.hpp"

#include <algorithm>
#include <array>
#include <boost/sort/pdqsort/pdqsort.hpp>

namespace joulecast {
namespace {

/// Calls `visit` for each stretch over which nothing changes, with its end, the draw, and what a watt at the plug is
/// charged each second. Unless `follows_draw`, the draw is given as 0 where it does not matter to that.
template <class Visit>
void for_each_rate(const Steps& draw, bool follows_draw, const Supply& supply, Seconds from, Seconds to,
                   const Visit& visit) {
  if (to <= from) return;
  supply.require(to);
  Steps zero(from);
  zero.extend(to, 0);
  const auto steps_of = [&](const SignalPointer& signal) {
    return signal ? signal->over(supply.start, from, to) : zero;
  };
  const std::array<Steps, 4> signals = {steps_of(supply.carbon), steps_of(supply.price), steps_of(supply.solar),
                                        steps_of(supply.windows)};
  const std::array<const Steps*, 5> all = {follows_draw || supply.solar ? &draw : &zero, signals.data(), &signals[1],
                                           &signals[2], &signals[3]};
  std::array<std::size_t, 5> at = {all[0]->step_at(from)};
  for (Seconds now = from; now < to;) {
    std::array<double, 5> values{};
    Seconds end = to;
    for (std::size_t i = 0; i < all.size(); ++i) {
      while (all[i]->edge(at[i] + 1) <= now) ++at[i];
      values[i] = all[i]->value(at[i]);
      end = std::min(end, all[i]->edge(at[i] + 1));
    }
    const auto [watts, carbon, price, sun, window] = values;
    const double from_grid = sun > 0 ? 1 - sun / std::max(sun, supply.pue * watts) : 1;
    visit(now, end, watts,
          Charge{Joules(1), Joules(1 - from_grid * (1 - window)), supply.pue * from_grid * carbon,
                 supply.pue * from_grid * price});
    now = end;
  }
}

}  // namespace

void Supply::require(Seconds end) const {
  for (const SignalPointer& signal : {carbon, price, solar}) {
    if (signal) signal->require(start, start + end);
  }
}

Seconds makespan_of(const Schedule& schedule) {
  return schedule.stints.empty() ? Seconds() : std::ranges::max(schedule.stints, {}, &Stint::end).end;
}

Steps draw_of(const Schedule& schedule, std::span<const Job> jobs, const Cluster& cluster) {
  std::vector<PowerChange> changes = schedule.rest_changes;
  changes.reserve(changes.size() + 2 * schedule.stints.size());
  for (const Stint& stint : schedule.stints) {
    const Watts more = stint.nodes * (cluster.node_power(stint.power, jobs[stint.job].share) - cluster.idle_power);
    changes.insert(changes.end(), {{stint.begin, more}, {stint.end, -1 * more}});
  }
  boost::sort::pdqsort_branchless(changes.begin(), changes.end(), [](const PowerChange& a, const PowerChange& b) {
    return a.time.value < b.time.value;
  });
  Steps draw;
  // The wider type keeps millions of changes from leaving a rest.
  long double watts = (cluster.nodes * cluster.idle_power).value;
  for (const auto& [time, more] : changes) {
    draw.extend(time, static_cast<double>(watts));
    watts += more.value;
  }
  draw.extend(never, static_cast<double>(watts));
  return draw;
}

Charge charge_of(const Steps& draw, const Supply& supply, Seconds from, Seconds to) {
  Charge total;
  for_each_rate(draw, true, supply, from, to, [&](Seconds begin, Seconds end, double watts, const Charge& rate) {
    total = total + rate * (watts * (end - begin).value);
  });
  return total;
}

std::vector<JobAccount> job_accounts(const Schedule& schedule, std::span<const Job> jobs, const Steps& draw,
                                     const Supply& supply) {
  Steps carbon;
  Steps cost;
  for_each_rate(draw, false, supply, Seconds(), makespan_of(schedule),
                [&](Seconds /*begin*/, Seconds end, double /*watts*/, const Charge& rate) {
                  carbon.extend(end, rate.carbon);
                  cost.extend(end, rate.cost);
                });
  const Integral carbon_of_a_watt(std::move(carbon));
  const Integral cost_of_a_watt(std::move(cost));
  std::vector<JobAccount> accounts(jobs.size());
  for (int index = 0; const Stint& stint : schedule.stints) {
    JobAccount& account = accounts[stint.job];
    const Watts power = stint.power * stint.nodes * jobs[stint.job].share;
    account.start = std::min(account.start, stint.begin);
    account.finish = stint.end;
    account.held += stint.end - stint.begin;
    account.charge = account.charge + Charge{power * (stint.end - stint.begin),
                                             {},
                                             power.value * carbon_of_a_watt.over(stint.begin, stint.end),
                                             power.value * cost_of_a_watt.over(stint.begin, stint.end)};
    account.last_stint = index++;
    ++account.stints;
  }
  return accounts;
}

}  // namespace joulecast
