// The laws of every policy, on seeded random jobs, and the simple policies against slow and obvious references.
#include <algorithm>
#include <boost/test/unit_test.hpp>
#include <cmath>
#include <map>
#include <random>

#include "sim/schedule/accounts.hpp"
#include "sim/schedule/bound.hpp"
#include "sim/schedule/policies/policies.hpp"
#include "sim/schedule/policies/work_market.hpp"

namespace joulecast::testing {
namespace {

namespace tt = boost::test_tools;

constexpr unsigned seeds = 150;

struct World {
  Cluster cluster;
  std::vector<Job> jobs;
  Supply supply;
  Seconds max_delay = day;
  bool can_overrun = false;

  [[nodiscard]] Schedule run(std::string_view name) const {
    const PolicyKind& kind = *std::ranges::find(policy_kinds, name, &PolicyKind::name);
    const Forecast forecast{kind.aim == Aim::cost ? supply.price : supply.carbon, {}, supply.solar, {}, supply.pue};
    const Brief brief{max_delay, supply.start, supply.windows, {true, false}, forecast};
    Machine machine(cluster, jobs);
    return machine.run(*kind.make(machine, brief));
  }

  [[nodiscard]] std::vector<JobAccount> accounts(const Schedule& schedule) const {
    return job_accounts(schedule, jobs, draw_of(schedule, jobs, cluster), supply);
  }

  [[nodiscard]] std::vector<double> starts(std::string_view name) const {
    std::vector<double> all;
    for (const JobAccount& account : accounts(run(name))) all.push_back(account.start.value);
    return all;
  }
};

/// Times are multiples of ten minutes, so that much happens at once. A `plain` one neither suspends nor shuts down.
World random_world(unsigned seed, bool is_plain) {
  std::mt19937 random(seed);
  const auto between = [&](int low, int high) { return std::uniform_int_distribution(low, high)(random); };
  const auto maybe = [&] { return between(0, 1) == 1; };
  const auto profile = [&](int low, int high, double unit) {
    std::vector<DailyChange> changes(24);
    for (int i = 0; i < 24; ++i) changes[i] = {i * hour, between(low, high) * unit};
    return daily_signal({}, changes, {});
  };
  World world{{between(1, 24), Watts(100)},
              {},
              {{between(0, 3) * 1234.5 * hour}, profile(50, 500, 1e-9), profile(-20, 100, 1e-9)}};
  Cluster& cluster = world.cluster;
  world.supply.windows = window_signal({}, {{10 * hour, 14 * hour}, {23 * hour, 2 * hour}}, 1, 0, {});
  world.supply.pue = maybe() ? 1 : 1.3;
  if (maybe()) world.supply.solar = profile(0, 300, cluster.nodes);
  world.max_delay = between(0, 4) * 8 * hour;
  world.can_overrun = between(0, 3) == 0;
  cluster.shutdown = {Watts(10), 2 * minute, 1.1, 5 * minute, 1.4};
  if (!is_plain && maybe()) cluster.suspend_cost = between(0, 2) * minute;
  if (!is_plain && maybe()) cluster.idle_shutdown = between(0, 3) * 10 * minute;
  if (maybe()) cluster.budget = cluster.nodes * Watts(between(160, 300));
  const int gap = between(1, 30);
  Seconds now;
  for (int count = between(1, 70); count > 0; --count) {
    now += between(0, 1) * between(0, gap) * 10 * minute;
    const Seconds requested = between(1, 30) * 10 * minute;
    const Seconds run = std::max(Seconds(), requested - between(world.can_overrun ? -10 : 0, 12) * 10 * minute);
    const Job job{{now, requested, Watts(between(8, 40) * 10), between(1, between(1, cluster.nodes)), 1, between(0, 1)},
                  run};
    if (cluster.claim(job.nodes, job.power, 1) <= cluster.headroom()) world.jobs.push_back(job);
  }
  return world;
}

/// Knows nothing but a list of what it has started.
class Reference {
 public:
  explicit Reference(const World& world) : world_(world), jobs_(world.jobs), starts_(jobs_.size(), never.value) {}

  std::vector<double> fcfs() {
    double now = 0;
    for (std::size_t job = 0; job < jobs_.size(); ++job) {
      now = std::max(now, jobs_[job].submit.value);
      while (!fits({job}, now, false)) now += 600;
      starts_[job] = now;
    }
    return starts_;
  }

  /// Also notes the time that each job was first promised at the head of the queue.
  std::vector<double> easy() {
    int now = 0;
    while (std::ranges::count(starts_, never.value) > 0) {
      if (!start_one(now)) now += 600;
    }
    return starts_;
  }

  std::map<std::size_t, double> promises;

 private:
  /// Beside those that run at `time`: really, or as far as their requests tell.
  [[nodiscard]] bool fits(const std::vector<std::size_t>& more, double time, bool by_request, double now = 0) const {
    int nodes = 0;
    double watts = world_.cluster.nodes * 100;
    for (std::size_t job = 0; job < jobs_.size(); ++job) {
      const bool runs = starts_[job] <= time && (by_request ? starts_[job] + jobs_[job].run.value > now &&
                                                                  starts_[job] + jobs_[job].requested.value > time
                                                            : starts_[job] + jobs_[job].run.value > time);
      if (!runs && std::ranges::count(more, job) == 0) continue;
      nodes += jobs_[job].nodes;
      watts += jobs_[job].nodes * std::max(0.0, jobs_[job].power.value - 100);
    }
    return nodes <= world_.cluster.nodes && watts <= world_.cluster.budget.value_or(Watts(watts)).value;
  }

  bool start_one(double now) {
    std::optional<std::size_t> head;
    double shadow = now;
    for (std::size_t job = 0; job < jobs_.size() && jobs_[job].submit.value <= now; ++job) {
      if (starts_[job] < never.value) continue;
      const bool is_harmless =
          !head || now + jobs_[job].requested.value <= shadow || fits({*head, job}, shadow, true, now);
      if (is_harmless && fits({job}, now, false)) {
        starts_[job] = now;
        return true;
      }
      if (head) continue;
      head = job;
      while (!fits({job}, shadow, true, now)) shadow += 600;
      promises.emplace(job, shadow);
    }
    return false;
  }

  const World& world_;
  const std::vector<Job>& jobs_;
  std::vector<double> starts_;
};

/// Jobs without run time come and go within a moment, in an order that a reference would have to copy.
World timed_world(unsigned seed, bool may_overrun) {
  World world = random_world(seed, true);
  for (Job& job : world.jobs) job.run = std::clamp(job.run, 10 * minute, may_overrun ? never : job.requested);
  return world;
}

void check_nodes(const World& world, const Schedule& schedule) {
  std::vector<std::vector<std::pair<Seconds, Seconds>>> uses(world.cluster.nodes);
  for (const Stint& stint : schedule.stints) {
    int count = 0;
    for (const NodeRange range : std::span(schedule.ranges).subspan(stint.first_range, stint.ranges)) {
      for (int node = range.first; node < range.end; ++node, ++count)
        uses.at(node).emplace_back(stint.begin, stint.end);
    }
    BOOST_TEST_REQUIRE(count == world.jobs[stint.job].nodes);
  }
  for (auto& use : uses) {
    std::ranges::sort(use);
    BOOST_TEST_REQUIRE(
        (std::ranges::adjacent_find(use, [](auto a, auto b) { return a.second > b.first; }) == use.end()));
  }
}

/// From the gaps on each node alone. A node boots just before its next job, or sooner where that job waits for others.
std::pair<double, double> idle_energy_range(const World& world, const Schedule& schedule, Seconds span) {
  double node_seconds = world.cluster.nodes * span.value;
  for (const Stint& stint : schedule.stints) node_seconds -= stint.nodes * (stint.end - stint.begin).value;
  return {node_seconds * (world.cluster.idle_shutdown ? 10 : 100),
          node_seconds * (world.cluster.idle_shutdown ? 140 : 100)};
}

void check_laws(const World& world, const Schedule& schedule) {
  check_nodes(world, schedule);
  const std::vector<JobAccount> accounts = world.accounts(schedule);
  Charge of_jobs;
  for (std::size_t i = 0; i < accounts.size(); ++i) {
    const Seconds lost = (accounts[i].stints - 1) * world.cluster.suspend_cost.value_or(Seconds());
    BOOST_TEST_REQUIRE(accounts[i].start.value >= world.jobs[i].submit.value);
    BOOST_TEST_REQUIRE(std::abs((accounts[i].held - world.jobs[i].run - lost).value) < 1e-6);
    BOOST_TEST_REQUIRE((world.cluster.suspend_cost || accounts[i].stints == 1));
    of_jobs = of_jobs + accounts[i].charge;
  }
  const Steps draw = draw_of(schedule, world.jobs, world.cluster);
  for (std::size_t step = 0; step < draw.size() && world.cluster.budget; ++step) {
    BOOST_TEST_REQUIRE(draw.value(step) <= world.cluster.budget.value_or(Watts()).value + 1e-3);
  }
  const Seconds span = makespan_of(schedule) + hour;
  const double idle = (charge_of(draw, world.supply, {}, span).wall - of_jobs.wall).value;
  const auto [least, most] = idle_energy_range(world, schedule, span);
  BOOST_TEST_REQUIRE((idle >= least - 0.01 && idle <= most + 0.01), least << " <= " << idle << " <= " << most);
}

}  // namespace

BOOST_AUTO_TEST_SUITE(policies_test)

BOOST_AUTO_TEST_CASE(fcfs_equals_a_naive_reference) {
  for (unsigned seed = 0; seed < seeds; ++seed) {
    const World world = timed_world(seed, true);
    BOOST_TEST_REQUIRE(world.starts("fcfs") == Reference(world).fcfs(), "seed " << seed);
  }
}

BOOST_AUTO_TEST_CASE(easy_equals_a_naive_reference_and_never_delays_the_first_waiting_job) {
  std::size_t promised = 0;
  for (unsigned seed = 0; seed < seeds; ++seed) {
    const World world = timed_world(seed, false);
    Reference reference(world);
    const std::vector<double> starts = world.starts("easy");
    BOOST_TEST_REQUIRE(starts == reference.easy(), "seed " << seed);
    for (const auto& [job, time] : reference.promises) BOOST_TEST_REQUIRE(starts[job] <= time, "seed " << seed);
    promised += reference.promises.size();
  }
  BOOST_TEST(promised > 500U);
}

BOOST_AUTO_TEST_CASE(under_conservative_no_job_delays_an_earlier_one) {
  for (unsigned seed = 0; seed < seeds; ++seed) {
    World world = timed_world(seed, false);
    for (Job& job : world.jobs) job.run = job.requested;
    std::vector<double> starts = world.starts("conservative");
    starts.resize(starts.size() / 2);
    world.jobs.resize(starts.size());
    BOOST_TEST_REQUIRE(world.starts("conservative") == starts, "seed " << seed);
  }
}

BOOST_AUTO_TEST_CASE(every_policy_keeps_to_nodes_submissions_budget_and_energy) {
  for (unsigned seed = 0; seed < seeds; ++seed) {
    const World world = random_world(seed, false);
    for (const PolicyKind& kind : std::span(policy_kinds).subspan(1)) {
      BOOST_TEST_CONTEXT(kind.name << ", seed " << seed) { check_laws(world, world.run(kind.name)); }
    }
  }
}

BOOST_AUTO_TEST_CASE(recorded_replays_a_log_and_keeps_the_same_laws) {
  for (unsigned seed = 0; seed < seeds; ++seed) {
    World world = timed_world(seed, true);
    const std::vector<double> logged = world.starts("conservative");
    for (std::size_t i = 0; i < logged.size(); ++i)
      world.jobs[i].logged_wait = Seconds(logged[i]) - world.jobs[i].submit;
    BOOST_TEST_REQUIRE(world.starts("recorded") == logged, "seed " << seed);
    check_laws(world, world.run("recorded"));
  }
}

BOOST_AUTO_TEST_CASE(no_policy_knows_later_jobs_or_how_long_a_job_will_run) {
  for (unsigned seed = 0; seed < seeds; seed += 3) {
    const World world = random_world(seed, false);
    if (world.jobs.empty()) continue;
    const Seconds cut = world.jobs[world.jobs.size() / 2].submit;
    for (const PolicyKind& kind : std::span(policy_kinds).subspan(1)) {
      const std::vector<JobAccount> before = world.accounts(world.run(kind.name));
      World other = world;
      for (std::size_t i = 0; i < before.size(); ++i)
        other.jobs[i].run += before[i].finish > cut ? 7 * hour : Seconds();
      std::erase_if(other.jobs, [&](const Job& job) { return job.submit > cut; });
      const std::vector<double> after = other.starts(kind.name);
      for (std::size_t i = 0; i < after.size(); ++i) {
        BOOST_TEST_REQUIRE(std::min(after[i], cut.value) == std::min(before[i].start, cut).value,
                           kind.name << ", seed " << seed);
      }
    }
  }
}

BOOST_AUTO_TEST_CASE(no_schedule_within_the_deadlines_beats_the_bound) {
  int compared = 0;
  for (unsigned seed = 0; seed < seeds; ++seed) {
    World world = random_world(seed, false);
    if (world.jobs.empty()) continue;
    if (world.cluster.suspend_cost)
      world.cluster.suspend_cost = Seconds();  // repeated work would earn at negative prices
    for (const char* policy : {"easy", "least-carbon", "least-cost"}) {
      const Schedule schedule = world.run(policy);
      std::vector<Seconds> deadlines;
      for (const JobAccount& account : world.accounts(schedule)) deadlines.push_back(account.finish);
      const BoundProblem problem{world.jobs, deadlines, world.cluster, world.supply, makespan_of(schedule)};
      const Charge total = charge_of(draw_of(schedule, world.jobs, world.cluster), world.supply, {}, problem.span);
      BOOST_TEST_REQUIRE(
          lower_bound(problem, *world.supply.carbon, most_bound_arcs).value_or(NAN) <= total.carbon + 1e-6,
          "seed " << seed);
      BOOST_TEST_REQUIRE(lower_bound(problem, *world.supply.price, most_bound_arcs).value_or(NAN) <= total.cost + 1e-6,
                         "seed " << seed);
      ++compared;
    }
  }
  BOOST_TEST(compared > 400);
}

BOOST_AUTO_TEST_CASE(a_full_slot_is_priced_as_the_slot_that_takes_the_overflow) {
  // One node, and hours that cost 1, 5, 2 and 9. The first bid could use the first three, and the second only the
  // first.
  const std::vector<Seconds> edges = {Seconds(), hour, 2 * hour, 3 * hour, 4 * hour};
  const std::vector<Offer> offers = {{0, 1, 1}, {1, 1, 5}, {2, 1, 2}, {3, 1, 9}};
  WorkMarket market;
  const auto prices = [&](double first_hours) {
    market.clear(edges, offers,
                 std::vector<Bid>{{Seconds(), 3 * hour, 1, first_hours * 3600}, {Seconds(), hour, 1, 0.75 * 3600}});
    return std::vector(market.slot_prices().begin(), market.slot_prices().end());
  };
  BOOST_TEST(prices(0.125) == std::vector({1.0, 5.0, 2.0, 9.0}), tt::per_element());
  BOOST_TEST(prices(1) == std::vector({2.0, 5.0, 2.0, 9.0}), tt::per_element());
  BOOST_TEST(prices(1.5) == std::vector({5.0, 5.0, 5.0, 9.0}), tt::per_element());
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace joulecast::testing
