#include "sim/schedule/policies/planner.hpp"

#include <algorithm>
#include <cmath>

namespace joulecast {
namespace {

/// With more jobs waiting, the planner backfills as easy does.
constexpr int most_planned = 2000;

/// A plan costs about the square of the number of jobs, so with many it stands for a while: 30 jobs are planned every
/// 18 s at most, and 400 once an hour.
constexpr Seconds pause_per_pair(0.02);

}  // namespace

Planner::Planner(Machine& planned, const Brief& told, Temper temper)
    : machine(planned), brief(told), outlook(machine, brief, experience, temper), queue(machine) {}

void Planner::arrive(int job) {
  queue.add(job);
  has_ended_.push_back(false);
  arrived_.push_back(job);
  experience.note_arrival(machine.request(job));
  new_work_ += size(job);
}

void Planner::end(int job, Seconds run) {
  has_ended_[job] = true;
  ended_.push_back(job);
  new_work_ -= size(job);
  experience.note_end(machine.request(job), run);
}

Seconds Planner::decide() {
  const Seconds now = machine.now();
  Seconds alarm = never;
  if (is_swamped() || !outlook.refresh()) {
    queue.start_jobs();
    plan_due_ = now;
    if (!is_swamped()) alarm = std::max(now + minute, outlook.valid_until());
  } else if (now >= std::min(next_plan_, plan_due_)) {
    alarm = plan_due_ = plan();
    const double jobs =
        queue.size() + (machine.cluster().suspend_cost ? static_cast<double>(machine.running().size()) : 0);
    next_plan_ = alarm == never ? now : now + jobs * jobs * pause_per_pair;
  } else {
    follow_plan(arrived_, ended_);
    alarm = std::min(next_plan_, plan_due_);
  }
  arrived_.clear();
  ended_.clear();
  return queue.size() == 0 && machine.running().empty() ? never : alarm;
}

/// Then there is no idle time to move work into.
bool Planner::is_swamped() const {
  return queue.size() > most_planned ||
         (queue.size() > 0 && machine.waited(queue.first()) > 4 * std::max(brief.max_delay, day));
}

void Planner::look_ahead(std::span<const int> jobs) {
  const Seconds now = machine.now();
  if (outlook.has_prices() && std::abs(new_work_) < 0.1 * outlook.total_work() / (machine.cluster().nodes * hour.value))
    return;
  new_work_ = 0;
  if (now >= next_replay_ && longest_past_wait_ <= brief.max_delay) replay_with_easy();
  std::vector<Bid> bids;
  for (const int job : jobs) {
    if (is_small(job)) continue;
    const double nodes = machine.request(job).nodes;
    const Seconds left = time_left(job);
    bids.push_back({now, now + left + std::max(leeway(job), Seconds()), nodes, nodes * left.value});
  }
  outlook.update(std::move(bids));
}

void Planner::start(int job) {
  queue.remove(job);
  machine.start(job);
}

bool Planner::is_small(int job) const {
  return machine.request(job).nodes * machine.request(job).requested.value <
         outlook.temper().least_size * experience.mean_request();
}

/// The longest wait may pass that of easy by max_delay. This leaves room for the job to get its nodes, and for the
/// replay to be wrong.
Seconds Planner::patience() {
  if (machine.now() >= next_replay_) replay_with_easy();
  return 0.7 * std::max(longest_wait_, brief.max_delay / 2) + 0.4 * brief.max_delay;
}

Seconds Planner::reserve() const {
  return longest_past_wait_ > brief.max_delay ? Seconds() : std::min(longest_wait_, brief.max_delay) / 4;
}

/// Runs the last weeks' jobs through easy, with an estimate for those that have not ended.
void Planner::replay_with_easy() {
  constexpr int most_jobs = 5000;
  const Seconds now = machine.now();
  std::vector<Job> jobs;
  for (int job = static_cast<int>(has_ended_.size()) - 1; job >= 0 && jobs.size() < most_jobs; --job) {
    if (machine.request(job).submit < now - 21 * day) break;
    jobs.push_back({machine.request(job), machine.done(job) + (has_ended_[job] ? Seconds() : 0.8 * time_left(job))});
  }
  std::ranges::reverse(jobs);
  Machine twin(machine.cluster(), jobs);
  longest_wait_ = longest_past_wait_;
  for (const Stint& stint : twin.run(*easy_policy(twin, brief)).stints) {
    const Seconds wait = stint.begin - jobs[stint.job].submit;
    longest_wait_ = std::max(longest_wait_, wait);
    if (stint.begin < now - 2 * day) longest_past_wait_ = std::max(longest_past_wait_, wait);
  }
  next_replay_ = now + std::max(3 * hour, Seconds(10) * static_cast<double>(jobs.size()));
}

}  // namespace joulecast
