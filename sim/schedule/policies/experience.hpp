// What the jobs so far teach about those to come: how much of their request they use, and how much work arrives when.
#pragma once

#include <array>

#include "sim/schedule/job.hpp"

namespace joulecast {

class Experience {
 public:
  void note_arrival(const Request& job);
  void note_end(const Request& job, Seconds run);

  /// How long a job will still run, after `done` of its request.
  [[nodiscard]] Seconds time_left(const Request& job, Seconds done) const;

  /// The chance that it runs for longer than that part of its request.
  [[nodiscard]] double survival(double part) const;

  /// The nodes that the work arriving at `time` keeps busy, as it looks `now`.
  [[nodiscard]] double load_at(Seconds time, Seconds now) const;

  /// Weighted by their work.
  [[nodiscard]] Seconds typical_run() const { return Seconds(work_times_run_ / std::max(work_, 1.0)); }

  /// What a busy node draws beyond an idle one.
  [[nodiscard]] Watts extra_power(Watts idle) const;

  /// In node seconds.
  [[nodiscard]] double mean_request() const { return requested_work_ / std::max(1.0, arrivals_); }

 private:
  static constexpr int parts = 16;
  static constexpr Seconds bin = 3 * hour;
  static constexpr int bins_a_day = 8;

  std::array<double, parts + 1> ended_after_{};  // requested work of the jobs that used at least so many parts
  std::array<double, bins_a_day> by_hour_{};     // requested work
  std::array<double, 7> by_weekday_{};
  double recent_work_ = 0;  // requested, fading with time
  Seconds last_arrival_;
  double requested_work_ = 0;
  double work_times_power_ = 0;
  double work_times_share_ = 0;
  double arrivals_ = 0;
  double work_ = 0;
  double work_times_run_ = 0;
};

}  // namespace joulecast
