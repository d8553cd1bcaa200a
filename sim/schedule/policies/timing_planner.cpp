// least-carbon and least-cost where a job, once started, runs to its end. First each waiting job books nodes, so that
// no other makes it late. Then each moves to the cheapest start that those bookings allow, and starts if that is now.
#include <algorithm>
#include <span>
#include <unordered_map>
#include <utility>

#include "sim/schedule/policies/availability.hpp"
#include "sim/schedule/policies/planner.hpp"

namespace joulecast {
namespace {

constexpr Temper temper{.least_size = 0.1, .packing = 0.9, .usable_delay = 0.7, .impatience = 0.05};

/// In spreads of the signal. A smaller gain is not worth the risk of a wait.
constexpr double least_gain = 0.025;

/// A longer job meets the whole daily cycle whenever it starts, and moving it holds up the wide jobs behind it.
constexpr Seconds longest_moved = 20 * hour;

/// Of the jobs that will be late, so many hold bookings.
constexpr std::size_t most_late_bookings = 8;

class TimingPlanner : public Planner {
 public:
  TimingPlanner(Machine& planned, const Brief& told) : Planner(planned, told, temper) {}

 private:
  struct Waiting {
    int job;
    Seconds length;
    Room need;
    Seconds booked = never;
    Seconds held_until{};
    bool has_started = false;
  };

  Seconds plan() override {
    std::vector<int> jobs = queue.jobs();
    waiting_.clear();
    if (std::ranges::none_of(jobs, [&](int job) { return machine.free().holds(machine.need(job)); })) return never;
    for (const int job : jobs) waiting_.push_back({job, machine.time_needed(job), machine.need(job)});
    for (const RunningJob& each : machine.running()) jobs.push_back(each.job);
    look_ahead(jobs);
    free_.reset(machine);
    book_all();
    // Those with bookings go first, then the small and those that have waited long.
    const auto order = [&](const Waiting& each) {
      return each.booked < never
                 ? -never.value
                 : size(each.job) + (slack(each.job) < Seconds() ? brief.max_delay : slack(each.job)) / (5 * hour);
    };
    std::ranges::stable_sort(waiting_, {}, order);
    start_jobs();
    return outlook.valid_until();
  }

  void follow_plan(std::span<const int> arrived, std::span<const int> ended) override {
    for (const int job : ended) {
      if (const Seconds rest = machine.expected_end(job) - machine.now(); rest > Seconds())
        free_.cancel(machine.now(), rest, machine.need(job));
    }
    for (const int job : arrived) waiting_.push_back({job, machine.time_needed(job), machine.need(job)});
    start_jobs();
  }

  [[nodiscard]] Seconds leeway(int job) const override {
    return machine.is_running(job) ? Seconds() : slack(job) - machine.longest_wake() - brief.max_delay / 12 - reserve();
  }

  [[nodiscard]] Seconds earliest(const Waiting& each) const {
    return free_.earliest(machine.now(), each.length, each.need);
  }

  /// Or else the earliest.
  [[nodiscard]] Seconds latest(const Waiting& each, Seconds first, Seconds until) const {
    return until > first ? std::max(first, free_.latest(until, each.length, each.need)) : first;
  }

  void book(Waiting& each, Seconds start) {
    each.booked = start;
    free_.book(start, each.length, each.need);
  }

  void cancel(const Waiting& each) {
    if (each.booked < never) free_.cancel(each.booked, each.length, each.need);
  }

  using Ordered = std::vector<std::pair<Seconds, Waiting*>>;

  /// Returns those for which no timely start is left.
  std::vector<Waiting*> book_timely(Ordered jobs, bool all_early) {
    const Seconds now = machine.now();
    std::ranges::sort(jobs);
    std::vector<Waiting*> crowded_out;
    for (const auto& [order, each] : jobs) {
      const Seconds first = earliest(*each);
      // A late booking leaves the most freedom; an early one makes the machine drain for the job.
      const bool is_early =
          all_early || slack(each->job) < 0.375 * brief.max_delay || each == waiting_.data() || width(each->job) >= 0.5;
      each->booked = never;
      if (first <= now + slack(each->job)) {
        book(*each, is_early ? first : latest(*each, first, now + leeway(each->job)));
      } else {
        crowded_out.push_back(each);
      }
    }
    return crowded_out;
  }

  void book_all() {
    const Seconds now = machine.now();
    std::vector<Waiting*> late;
    Ordered timely;
    for (Waiting& each : waiting_) {
      if (earliest(each) <= now + slack(each.job)) {
        // Where not all can be on time, it is better that one long job is late than several short ones.
        timely.emplace_back(slack(each.job) + std::min(each.length, brief.max_delay) / 2, &each);
      } else if (late.size() < most_late_bookings) {
        late.push_back(&each);
      }
    }
    // Jobs that are late anyway let the others pass, for as long as their patience lasts.
    for (Waiting* each : late)
      book(*each, latest(*each, earliest(*each), now + patience() - machine.waited(each->job)));
    const Availability before = free_;
    std::vector<Waiting*> crowded_out = book_timely(timely, false);
    if (!crowded_out.empty()) {
      // In the order of the last plan's bookings, and as early as may be, all those that were safe stay so.
      auto as_before = timely;
      for (auto& [order, each] : as_before)
        order = promised_.contains(each->job) ? promised_[each->job] : now + 2 * brief.max_delay + order;
      free_ = before;
      const std::vector<Waiting*> still = book_timely(as_before, true);
      if (still.size() >= crowded_out.size()) free_ = before;
      crowded_out = still.size() < crowded_out.size() ? still : book_timely(timely, false);
    }
    promised_.clear();
    for (const auto& [order, each] : timely) {
      if (each->booked < never) promised_[each->job] = each->booked;
    }
    std::ranges::sort(crowded_out);
    late.append_range(std::span(crowded_out).first(std::min<std::size_t>(crowded_out.size(), 2)));
    for (Waiting* each : late) {
      cancel(*each);
      book(*each, earliest(*each));
    }
  }

  void start_jobs() {
    const Seconds now = machine.now();
    for (Waiting& each : waiting_) {
      if (each.held_until > now || !machine.free().holds(each.need)) continue;
      cancel(each);
      if (free_.is_free(now, each.length, each.need)) {
        each.held_until = cheapest_start(each);
        each.has_started = each.held_until == now;
        if (each.has_started || each.booked < never) book(each, each.held_until);
        if (each.has_started) start(each.job);
      } else if (each.booked < never) {
        book(each, each.booked);
      }
    }
    std::erase_if(waiting_, [](const Waiting& each) { return each.has_started; });
  }

  [[nodiscard]] Seconds cheapest_start(const Waiting& each) const {
    const Seconds now = machine.now();
    if (is_small(each.job) || machine.request(each.job).requested > longest_moved) return now;
    // Prices are those of a small piece more. A job that makes up much of the work sets them itself.
    const double own_part = each.need.nodes * time_left(each.job).value / std::max(outlook.total_work(), 1.0);
    const double weight_of_price = std::clamp(1 - own_part, 0.0, 0.85);
    const double cost_now = outlook.cost_now(machine.cluster().nodes - machine.free().nodes, each.need.nodes);
    const auto integral = [&](Seconds time) {
      return cost_now * std::min(time - outlook.valid_until(), Seconds()).value +
             outlook.integral(time, weight_of_price);
    };
    // The mean over the request, each quarter by the chance that the job still runs then.
    const Seconds quarter = std::max(machine.request(each.job).requested, Seconds(1)) / 4;
    const auto mean_cost = [&](Seconds start) {
      double sum = 0;
      double weights = 0;
      double before = integral(start);
      for (int part = 0; part < 4; ++part) {
        const double after = integral(start + (part + 1) * quarter);
        const double chance = experience.survival((part + 0.5) / 4);
        sum += chance * (after - std::exchange(before, after));
        weights += chance * quarter.value;
      }
      return sum / weights;
    };
    Seconds best = now;
    double least = mean_cost(now) - least_gain * outlook.spread();
    for (const Seconds last = now + leeway(each.job); const Slot& slot : outlook.slots().subspan(1)) {
      if (slot.begin > last) break;
      if (const double cost = mean_cost(slot.begin);
          cost < least && free_.is_free(slot.begin, each.length, each.need)) {
        least = cost;
        best = slot.begin;
      }
    }
    return best;
  }

  Availability free_;
  std::vector<Waiting> waiting_;
  std::unordered_map<int, Seconds> promised_;  // the timely bookings of the last plan
};

}  // namespace

PolicyPointer timing_planner(Machine& machine, const Brief& brief) {
  return std::make_unique<TimingPlanner>(machine, brief);
}

}  // namespace joulecast
