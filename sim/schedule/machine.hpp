// The discrete-event simulation of a batch system. The machine tells a policy of arrivals and ends; the policy starts
// and suspends jobs. It sees what jobs requested, and learns how long one runs only when it ends.
#pragma once

#include <functional>
#include <queue>
#include <span>
#include <stop_token>
#include <vector>

#include "sim/schedule/job.hpp"
#include "sim/schedule/node_pool.hpp"

namespace joulecast {

/// Nodes, and watts of the power budget.
struct Room {
  int nodes = 0;
  Watts power;

  /// The margin is for sums of watts that were added in another order.
  [[nodiscard]] bool holds(Room other) const { return other.nodes <= nodes && other.power <= power + Watts(1e-6); }
  friend Room operator+(Room a, Room b) { return {a.nodes + b.nodes, a.power + b.power}; }
  friend Room operator-(Room a, Room b) { return {a.nodes - b.nodes, a.power - b.power}; }
};

/// Whether such a job fits the empty cluster.
inline bool admits(const Cluster& cluster, int nodes, Watts power, double share = 1) {
  return Room{cluster.nodes, cluster.headroom()}.holds({nodes, cluster.claim(nodes, power, share)});
}

struct RunningJob {
  Seconds expected_end;  // by its request; it may have passed
  int job;
  Room room;
};

/// Jobs are numbered in the order of their submission.
class Policy {
 public:
  virtual ~Policy() = default;
  virtual void arrive(int job) = 0;
  virtual void end(int /*job*/, Seconds /*run*/) {}

  /// Called once all that happens at a moment has been told. Returns when to call again even if nothing happens.
  virtual Seconds decide() = 0;
};

class Machine {
 public:
  /// Keeps references to both. Each job must fit the empty cluster.
  Machine(const Cluster& cluster, std::span<const Job> jobs);

  /// Until all jobs have ended, or a stop is requested.
  Schedule run(Policy& policy, const std::stop_token& stop = {});

  [[nodiscard]] const Cluster& cluster() const { return cluster_; }
  [[nodiscard]] Seconds now() const { return now_; }
  [[nodiscard]] Room free() const { return free_; }
  [[nodiscard]] Room all() const { return {cluster_.nodes, cluster_.headroom()}; }
  [[nodiscard]] int jobs() const { return static_cast<int>(jobs_.size()); }
  [[nodiscard]] const Request& request(int job) const { return jobs_[job]; }

  /// By their expected end, the latest first.
  [[nodiscard]] std::span<const RunningJob> running() const { return running_; }
  [[nodiscard]] bool is_running(int job) const { return states_[job].stint >= 0; }
  [[nodiscard]] bool can_suspend(int job) const;

  [[nodiscard]] Room need(int job) const;
  [[nodiscard]] Room need(const Shape& shape) const {
    return {shape.nodes, cluster_.claim(shape.nodes, shape.power, 1)};
  }

  /// How many such jobs the empty cluster holds.
  [[nodiscard]] double at_once(int job) const;

  /// For how long a job that is given nodes now may keep them, by its request: with a boot, and a resume.
  [[nodiscard]] Seconds time_needed(int job) const;
  [[nodiscard]] Seconds longest_wake() const;

  /// Of a job that has been given nodes.
  [[nodiscard]] Seconds expected_end(int job) const { return states_[job].expected_end; }

  /// Of its work, and in the queue or suspended, so far.
  [[nodiscard]] Seconds done(int job) const;
  [[nodiscard]] Seconds waited(int job) const;

  /// The job must fit. A kernel job that has not run yet may take another shape.
  void start(int job, const Shape* shape = nullptr);
  void suspend(int job);

  /// For replaying a log: starts the job on those of its nodes that are free.
  void start_regardless(int job);
  [[nodiscard]] Seconds logged_start(int job) const { return jobs_[job].submit + jobs_[job].logged_wait; }

 private:
  struct State {
    Seconds done;  // before the present stint
    Seconds held;  // likewise; with what resumes cost
    Seconds expected_end;
    const Shape* shape = nullptr;
    int stint = -1;
    bool has_run = false;
  };

  [[nodiscard]] Seconds requested(int job) const {
    return states_[job].shape != nullptr ? states_[job].shape->time : jobs_[job].requested;
  }
  [[nodiscard]] Seconds resume_cost(int job) const {
    return states_[job].has_run ? cluster_.suspend_cost.value_or(Seconds()) : Seconds();
  }
  void place(int job, Room room);
  void release(int job);
  [[nodiscard]] Seconds next_end();

  using End = std::pair<Seconds, int>;  // of a stint

  const Cluster& cluster_;
  std::span<const Job> jobs_;
  std::vector<State> states_;
  Schedule schedule_;
  NodePool pool_;
  Seconds now_;
  Room free_;
  std::vector<RunningJob> running_;
  std::priority_queue<End, std::vector<End>, std::greater<>> ends_;
};

}  // namespace joulecast
