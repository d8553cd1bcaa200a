#include "sim/schedule/machine.hpp"

#include <algorithm>
#include <cassert>
#include <cmath>
#include <utility>

namespace joulecast {
namespace {

bool ends_later(const RunningJob& a, const RunningJob& b) {
  return a.expected_end.value != b.expected_end.value ? a.expected_end.value > b.expected_end.value : a.job > b.job;
}

}  // namespace

Machine::Machine(const Cluster& cluster, std::span<const Job> jobs)
    : cluster_(cluster), jobs_(jobs), states_(jobs.size()), pool_(cluster, schedule_), free_(all()) {
  schedule_.stints.reserve(jobs.size());
}

Schedule Machine::run(Policy& policy, const std::stop_token& stop) {
  Seconds alarm = never;
  for (int arrived = 0, ended = 0; ended < jobs() && !stop.stop_requested();) {
    now_ = std::min({alarm, next_end(), arrived < jobs() ? jobs_[arrived].submit : never});
    assert(now_ < never);
    for (; next_end() <= now_; ++ended) {
      const int job = schedule_.stints[ends_.top().second].job;
      release(job);
      policy.end(job, states_[job].done);
    }
    for (; arrived < jobs() && jobs_[arrived].submit <= now_; ++arrived) policy.arrive(arrived);
    alarm = policy.decide();
    assert(alarm > now_);
  }
  pool_.close();
  return std::move(schedule_);
}

Seconds Machine::next_end() {
  const auto is_over = [&](int stint) { return states_[schedule_.stints[stint].job].stint != stint; };
  while (!ends_.empty() && is_over(ends_.top().second)) ends_.pop();
  return ends_.empty() ? never : ends_.top().first;
}

bool Machine::can_suspend(int job) const {
  return cluster_.suspend_cost && is_running(job) &&
         schedule_.stints[states_[job].stint].begin + resume_cost(job) < now_;
}

Room Machine::need(int job) const {
  if (const Shape* shape = states_[job].shape) return need(*shape);
  return {jobs_[job].nodes, cluster_.claim(jobs_[job].nodes, jobs_[job].power, jobs_[job].share)};
}

double Machine::at_once(int job) const {
  const Room room = need(job);
  const double by_power = room.power > Watts() ? std::floor(all().power / room.power + 1e-9) : never.value;
  return std::max(1.0, std::min(std::floor(cluster_.nodes / static_cast<double>(room.nodes)), by_power));
}

Seconds Machine::longest_wake() const {
  return cluster_.idle_shutdown ? cluster_.shutdown.halt_time + cluster_.shutdown.boot_time : Seconds();
}

Seconds Machine::time_needed(int job) const {
  return longest_wake() + resume_cost(job) + std::max(requested(job) - done(job), Seconds());
}

Seconds Machine::done(int job) const {
  const State& state = states_[job];
  if (state.stint < 0) return state.done;
  return state.done + std::max(now_ - schedule_.stints[state.stint].begin - resume_cost(job), Seconds());
}

Seconds Machine::waited(int job) const {
  const State& state = states_[job];
  return (state.stint < 0 ? now_ : schedule_.stints[state.stint].begin) - jobs_[job].submit - state.held;
}

void Machine::start(int job, const Shape* shape) {
  assert(shape == nullptr || !states_[job].has_run);
  if (shape != nullptr) states_[job].shape = shape;
  assert(free_.holds(need(job)));
  place(job, need(job));
}

void Machine::start_regardless(int job) {
  Room room = need(job);
  if (room.nodes > free_.nodes) ++schedule_.overbooked;
  room.nodes = std::min(room.nodes, free_.nodes);
  place(job, room);
}

void Machine::place(int job, Room room) {
  State& state = states_[job];
  assert(state.stint < 0 && jobs_[job].submit <= now_);
  const auto first_range = static_cast<std::uint32_t>(schedule_.ranges.size());
  const Seconds begin = pool_.take(room.nodes, now_);
  const Shape shape = state.shape != nullptr ? *state.shape : Shape{jobs_[job].nodes, jobs_[job].run, jobs_[job].power};
  const Seconds end = begin + (resume_cost(job) + std::max(shape.time - state.done, Seconds()));
  state.expected_end = begin + (resume_cost(job) + std::max(requested(job) - state.done, Seconds()));
  state.stint = static_cast<int>(schedule_.stints.size());
  schedule_.stints.push_back({begin, end, shape.power, job, shape.nodes, first_range,
                              static_cast<std::uint32_t>(schedule_.ranges.size()) - first_range});
  ends_.emplace(end, state.stint);
  const RunningJob entry{state.expected_end, job, room};
  running_.insert(std::ranges::lower_bound(running_, entry, ends_later), entry);
  free_ = free_ - room;
}

void Machine::suspend(int job) {
  assert(can_suspend(job));
  schedule_.stints[states_[job].stint].end = now_;
  release(job);
}

void Machine::release(int job) {
  State& state = states_[job];
  const Stint& stint = schedule_.stints[state.stint];
  const auto entry = std::ranges::lower_bound(running_, RunningJob{state.expected_end, job, {}}, ends_later);
  free_ = free_ + entry->room;
  running_.erase(entry);
  if (running_.empty()) free_ = all();  // so that rounding does not pile up
  for (const NodeRange range : std::span(schedule_.ranges).subspan(stint.first_range, stint.ranges))
    pool_.give_back(range, now_);
  state.done = done(job);
  state.held += now_ - stint.begin;
  state.stint = -1;
  state.has_run = true;
}

}  // namespace joulecast
