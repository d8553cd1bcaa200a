// least-carbon and least-cost where jobs may be suspended. A job runs while the present is cheaper than the dearest
// slot that it would need otherwise. Those that want to run get the nodes in the order of their urgency.
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <unordered_map>

#include "sim/schedule/policies/planner.hpp"

namespace joulecast {
namespace {

/// Capacity is a hair over the machine's, so that work which just fits a window is priced as fitting.
constexpr Temper temper{.least_size = 0.05, .packing = 1.001, .usable_delay = 0.9, .impatience = 0.01};

enum class Urgency : std::uint8_t {
  out_of_time,      // has waited for longer than any job would under easy
  last_call_short,  // about to be late, and done within the hour
  long_overdue,
  last_call_small,
  last_call,  // or late
  none,
};

class PausingPlanner : public Planner {
 public:
  PausingPlanner(Machine& planned, const Brief& told)
      : Planner(planned, told, temper),
        resume_(machine.cluster().suspend_cost.value_or(Seconds())),
        last_call_(std::min(brief.max_delay / 24 + 30 * resume_, brief.max_delay / 3)) {}

 private:
  struct Candidate {
    Urgency urgency;
    double order;
    int job;
    double worth;  // the highest cost at which it wants to run

    friend auto operator<=>(const Candidate&, const Candidate&) = default;
  };

  Seconds plan() override {
    std::vector<int> jobs = queue.jobs();
    for (const RunningJob& each : machine.running()) jobs.push_back(each.job);
    if (jobs.empty()) return never;
    limit_wide_jobs(jobs);
    look_ahead(jobs);
    Room room = machine.all();
    std::vector<Candidate> candidates;
    for (const int job : jobs) {
      if (machine.is_running(job) && !machine.can_suspend(job)) {
        room = room - machine.need(job);
      } else {
        candidates.push_back(candidate(job));
      }
    }
    std::ranges::sort(candidates);
    Seconds alarm = outlook.valid_until();
    std::vector<int> starting;
    ready_.clear();
    for (const Candidate& each : candidates) {
      const int job = each.job;
      const bool is_willing = wants_to_run(each, room);
      if (is_willing && room.holds(machine.need(job))) {
        room = room - machine.need(job);
        if (!machine.is_running(job)) starting.push_back(job);
        continue;
      }
      if (machine.is_running(job)) {
        machine.suspend(job);
        queue.add(job);
      }
      if (is_willing) ready_.push_back(each);
      if (slack(job) > last_call_) alarm = std::min(alarm, machine.now() + slack(job) - last_call_ + Seconds(1));
    }
    for (const int job : starting) start(job);
    return alarm;
  }

  void follow_plan(std::span<const int> arrived, std::span<const int> /*ended*/) override {
    for (const int job : arrived) ready_.push_back(candidate(job));
    std::erase_if(ready_, [&](const Candidate& each) {
      if (!wants_to_run(each, machine.free())) return true;
      if (!machine.free().holds(machine.need(each.job))) return false;
      start(each.job);
      return true;
    });
  }

  [[nodiscard]] bool wants_to_run(const Candidate& each, Room free) const {
    return each.worth == never.value ||
           each.worth >= outlook.cost_now(machine.cluster().nodes - free.nodes, machine.need(each.job).nodes);
  }

  [[nodiscard]] Seconds leeway(int job) const override {
    const auto limit = latest_starts_.find(job);
    const Seconds most = limit == latest_starts_.end() ? slack(job) : limit->second;
    return most - reserve() - machine.longest_wake() - last_call_ - std::min(time_left(job), 2 * brief.max_delay) / 30;
  }

  /// Divisible work would let two jobs of 60 % share the machine. Jobs of which only one, two or three fit at a time
  /// must leave each other the time to take turns.
  void limit_wide_jobs(std::span<const int> jobs) {
    latest_starts_.clear();
    std::vector<std::pair<Seconds, int>> wide;
    for (const int job : jobs) {
      if (machine.at_once(job) <= 3) wide.emplace_back(slack(job), job);
    }
    std::ranges::sort(wide, std::greater(), [&](const auto& each) { return each.first + time_left(each.second); });
    for (int lanes = 1; lanes <= 3; ++lanes) {
      Seconds next = never;
      for (const auto& [own, job] : wide) {
        if (machine.at_once(job) > lanes) continue;
        next = std::min(own, next - time_left(job) / lanes);
        Seconds& limit = latest_starts_.try_emplace(job, next).first->second;
        limit = std::min(limit, next);
      }
    }
  }

  [[nodiscard]] double worth(int job) const {
    const Seconds left = time_left(job);
    const Seconds latest = machine.now() + leeway(job);
    if (is_small(job) || left <= Seconds() || latest <= outlook.valid_until()) return never.value;
    const double price = outlook.price_if_put_off(left, latest + left);
    // A pause is taken to last some hours, over which it must earn the work that a resume repeats.
    return machine.is_running(job)
               ? price + std::abs(outlook.slots().front().value) * (resume_ / std::min(3 * hour, left))
               : price;
  }

  /// Running jobs get a head start, so that two do not take the nodes from each other in turn.
  Candidate candidate(int job) {
    const bool is_running = machine.is_running(job);
    const double hours = slack(job) / hour;
    if (slack(job) > last_call_) {
      // Long and wide jobs first: the short and narrow ones are needed to fill the cheap hours.
      const double head_start = is_running ? 0.5 + 6 * std::sqrt(resume_ / minute) : 0;
      const auto limit = latest_starts_.find(job);
      const double latest = limit == latest_starts_.end() ? hours : limit->second / hour;
      return {Urgency::none, latest - time_left(job) / hour - 20 * width(job) - head_start, job, worth(job)};
    }
    const double place = hours - (is_running ? 12 : 0);
    if (hours < 0 && machine.waited(job) > patience() / 0.7) return {Urgency::out_of_time, place, job, never.value};
    if (hours >= 0 && time_left(job) < hour) return {Urgency::last_call_short, size(job), job, never.value};
    if (hours >= 0 && size(job) < 2)
      return {Urgency::last_call_small, size(job) - (is_running ? 0.1 : 0), job, never.value};
    return {hours < 0 && machine.waited(job) > patience() ? Urgency::long_overdue : Urgency::last_call, place, job,
            never.value};
  }

  Seconds resume_;
  Seconds last_call_;                               // the slack at which a job becomes urgent
  std::unordered_map<int, Seconds> latest_starts_;  // of wide jobs, from now
  std::vector<Candidate> ready_;                    // they want to run, and found no room
};

}  // namespace

PolicyPointer pausing_planner(Machine& machine, const Brief& brief) {
  return std::make_unique<PausingPlanner>(machine, brief);
}

}  // namespace joulecast
