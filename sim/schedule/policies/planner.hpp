// What least-carbon and least-cost share, whether or not they may suspend jobs; docs/policies.md gives the method.
#pragma once

#include <vector>

#include "sim/schedule/policies/backfill_queue.hpp"
#include "sim/schedule/policies/outlook.hpp"

namespace joulecast {

class Planner : public Policy {
 public:
  Planner(Machine& planned, const Brief& told, Temper temper);

  void arrive(int job) final;
  void end(int job, Seconds run) final;
  Seconds decide() final;

 protected:
  /// Looks at all jobs afresh. Returns when it must at the latest do so again, or `never` if there is nothing to plan
  /// until a job arrives or ends.
  virtual Seconds plan() = 0;

  /// Between plans: fills nodes as the last plan meant them to be, with these jobs new and those gone.
  virtual void follow_plan(std::span<const int> arrived, std::span<const int> ended) = 0;

  /// By how much the planner may still put the job off.
  [[nodiscard]] virtual Seconds leeway(int job) const = 0;

  /// Brings the outlook up to date, if a slot has ended or much work has come or gone.
  void look_ahead(std::span<const int> jobs);

  void start(int job);

  /// Until the job is late.
  [[nodiscard]] Seconds slack(int job) const { return brief.max_delay - machine.waited(job); }
  [[nodiscard]] Seconds time_left(int job) const {
    return experience.time_left(machine.request(job), machine.done(job));
  }
  [[nodiscard]] double width(int job) const {
    return machine.request(job).nodes / static_cast<double>(machine.cluster().nodes);
  }

  /// The hours that the whole machine would need for the rest of it.
  [[nodiscard]] double size(int job) const { return width(job) * (time_left(job) / hour); }

  /// Whether moving the job would save too little to make its user wait for.
  [[nodiscard]] bool is_small(int job) const;

  /// The wait at which a late job goes before those that can still be on time.
  [[nodiscard]] Seconds patience();

  /// The part of each job's delay that is kept for a burst, while easy would have made no job late.
  [[nodiscard]] Seconds reserve() const;

  Machine& machine;
  const Brief& brief;
  Experience experience;
  Outlook outlook;
  BackfillQueue queue;

 private:
  [[nodiscard]] bool is_swamped() const;
  void replay_with_easy();

  std::vector<bool> has_ended_;  // of the jobs so far
  std::vector<int> arrived_;     // these two since the last decision
  std::vector<int> ended_;
  double new_work_ = 0;  // since the outlook was made
  Seconds next_plan_;    // at the earliest
  Seconds plan_due_;     // at the latest
  Seconds next_replay_;
  Seconds longest_past_wait_;  // under easy
  Seconds longest_wait_;       // with those that are only expected
};

}  // namespace joulecast
