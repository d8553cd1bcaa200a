// The scheduler of Astsatryan, Narsisian and Da Costa (doi:10.12694/scpe.v18i2.1286). Jobs of the green queue are held
// for the windows, where they go first and other jobs are suspended for them. A job that starts outside the windows is
// given idle nodes. All is to be done within a day, so a green job for which the windows have no room by then is not
// held, and while the waiting jobs would take longer, those within a window get idle nodes too.
#include <algorithm>
#include <set>
#include <utility>

#include "sim/schedule/policies/backfill_queue.hpp"
#include "sim/schedule/policies/policies.hpp"

namespace joulecast {
namespace {

class GreenWindow : public Policy {
 public:
  GreenWindow(Machine& machine, const Brief& brief)
      : machine_(machine), brief_(brief), green_(machine), others_(machine) {}

  void arrive(int job) override {
    arrived_.push_back(job);
    was_held_.push_back(false);
    backlog_ += machine_time(job);
  }

  Seconds decide() override {
    const Seconds now = machine_.now();
    if (now + day >= windows_.end()) windows_ = brief_.windows->over(brief_.start, now, now + 4 * day);
    const bool is_open = windows_.at(now) > 0;
    if (std::exchange(was_open_, is_open) && !is_open) {  // those that missed the window queue for the next
      booked_until_ = now;
      const std::vector<int> missed = green_.jobs();
      for (const int job : missed) release(job);
      for (const int job : missed) admit(job);
    }
    for (const int job : std::exchange(arrived_, {})) admit(job);
    while (!deadlines_.empty() && deadlines_.begin()->first <= now) {
      const int job = deadlines_.begin()->second;
      release(job);
      others_.add(job);
    }
    start_jobs(is_open);
    if (green_.size() == 0) return never;
    return std::min(deadlines_.begin()->first, windows_.edge(windows_.step_at(now) + 1));
  }

 private:
  /// The most that the job may wait in all, and still end within a day, unless it is longer than that.
  [[nodiscard]] Seconds longest_wait(int job) const {
    const Seconds requested = machine_.request(job).requested;
    return std::min(brief_.max_delay, requested < day ? day - requested : never) - machine_.longest_wake();
  }
  [[nodiscard]] Seconds deadline(int job) const { return machine_.request(job).submit + longest_wait(job); }
  [[nodiscard]] bool is_green(int job) const { return brief_.is_green[machine_.request(job).queue]; }

  /// Of the whole machine, if it ran only such jobs.
  [[nodiscard]] Seconds machine_time(int job) const { return machine_.time_needed(job) / machine_.at_once(job); }

  /// The time by which the windows will have been open for `length`, from `from` on.
  [[nodiscard]] Seconds after_open(Seconds from, Seconds length) const {
    Seconds reached = never;
    windows_.for_each(from, never, [&](Seconds begin, Seconds end, double is_open) {
      if (is_open == 0 || reached < never) return;
      if (length < end - begin) reached = begin + length;
      length -= end - begin;
    });
    return reached;
  }

  void admit(int job) {
    if (green_.size() == 0 || booked_until_ < machine_.now()) booked_until_ = machine_.now();
    const Seconds start = after_open(booked_until_, Seconds());
    if (!is_green(job) || start > deadline(job)) {
      add_other(job);
      return;
    }
    booked_until_ = after_open(start, machine_time(job));
    green_.add(job);
    deadlines_.emplace(deadline(job), job);
  }

  /// Held jobs that it could make late, if it cannot be suspended for them, join the queue ahead of it.
  void add_other(int job) {
    others_.add(job);
    const Seconds end = machine_.now() + machine_.time_needed(job);
    if (machine_.cluster().suspend_cost || deadlines_.empty() || deadlines_.begin()->first >= end) return;
    for (const int held : green_.jobs()) {
      if (deadline(held) >= end || machine_.all().holds(machine_.need(held) + machine_.need(job))) continue;
      release(held);
      others_.add(held);
    }
  }

  void release(int job) {
    green_.remove(job);
    deadlines_.erase({deadline(job), job});
  }

  void start_jobs(bool is_open) {
    const auto start = [&](int job) {
      const bool is_behind = machine_.now() + backlog_ > machine_.request(job).submit + day;
      was_held_[job] = deadlines_.erase({deadline(job), job}) > 0;
      backlog_ -= machine_time(job);
      machine_.start(job, !is_open || is_behind ? widened(job, is_open) : nullptr);
    };
    if (!is_open) {
      others_.start_jobs(start);
      return;
    }
    while (green_.size() > 0 && make_room(machine_.need(green_.first()))) {
      const int job = green_.first();
      green_.remove(job);
      start(job);
    }
    if (Reservation reservation = green_.start_jobs(start); green_.size() > 0) {
      others_.backfill(reservation, start);
    } else {
      others_.start_jobs(start);
    }
  }

  /// Suspends the latest of the other jobs, if that is enough. It spares those that could not wait for the green ones.
  bool make_room(Room need) {
    Room room = machine_.free();
    if (room.holds(need) || !machine_.cluster().suspend_cost) return room.holds(need);
    const Seconds rest = std::min(booked_until_, windows_.edge(windows_.step_at(machine_.now()) + 1)) - machine_.now();
    std::vector<int> others;
    for (const RunningJob& each : machine_.running()) {
      const bool can_wait = machine_.waited(each.job) + rest <= longest_wait(each.job);
      if (!was_held_[each.job] && machine_.can_suspend(each.job) && can_wait) others.push_back(each.job);
    }
    std::ranges::sort(others, std::greater());
    std::size_t count = 0;
    while (count < others.size() && !room.holds(need)) room = room + machine_.need(others[count++]);
    if (!room.holds(need)) return false;
    for (const int job : std::span(others).first(count)) {
      machine_.suspend(job);
      others_.add(job);
      backlog_ += machine_time(job);
    }
    return true;
  }

  /// The fastest shape on the nodes that no waiting job could use, or null. Only the first in the queue is widened.
  [[nodiscard]] const Shape* widened(int job, bool is_open) const {
    const Request& request = machine_.request(job);
    if (request.shapes == nullptr || machine_.done(job) > Seconds()) return nullptr;
    const auto is_wanted_by = [&](const BackfillQueue& queue, bool goes_first) {
      return queue.size() > 0 &&
             ((goes_first && queue.first() < job) || queue.least_nodes() <= machine_.free().nodes - request.nodes);
    };
    if (is_wanted_by(others_, !is_open || green_.size() == 0) || (is_open && is_wanted_by(green_, true)))
      return nullptr;
    const Shape* best = nullptr;
    const Seconds as_asked = std::ranges::find(*request.shapes, request.nodes, &Shape::nodes)->time;
    for (const Shape& shape : *request.shapes) {
      const bool is_faster = shape.time < (best == nullptr ? std::min(as_asked, request.requested) : best->time);
      if (shape.nodes > request.nodes && is_faster && machine_.free().holds(machine_.need(shape))) best = &shape;
    }
    return best;
  }

  Machine& machine_;
  const Brief& brief_;
  BackfillQueue green_;
  BackfillQueue others_;
  std::set<std::pair<Seconds, int>> deadlines_;  // of the green jobs that wait
  std::vector<int> arrived_;
  std::vector<bool> was_held_;  // of the jobs that have started
  Steps windows_;
  Seconds booked_until_;  // by the green jobs that wait
  Seconds backlog_;       // the machine time of all that wait
  bool was_open_ = false;
};

}  // namespace

PolicyPointer green_window_policy(Machine& machine, const Brief& brief) {
  return std::make_unique<GreenWindow>(machine, brief);
}

}  // namespace joulecast
