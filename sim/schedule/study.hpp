// Simulates the rows of a schedule scenario, and the runs that they are compared with.
#pragma once

#include <filesystem>
#include <list>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "sim/io/table.hpp"
#include "sim/schedule/timeline.hpp"

namespace joulecast {

/// What a site could try, where the scenario leaves idle nodes on.
inline constexpr Seconds trial_shutdown = 10 * minute;

/// One simulation.
struct ScheduleRun {
  Cluster cluster;
  Supply supply;
  Fitting fitting;
  std::string folder;  // empty unless it is a row

  long jobs = 0;
  long late_jobs = 0;
  long resumes = 0;
  long overbooked = 0;
  Seconds makespan;
  Seconds mean_wait;
  Seconds max_wait;
  double mean_slowdown = 0;
  double node_seconds = 0;
  Watts peak_power;
  Charge of_jobs;
  Charge until_makespan;
  Steps draw_after;  // the makespan
  std::optional<Timeline> timeline;

  std::vector<Seconds> deadlines;  // these three are of a baseline
  std::optional<double> carbon_bound;
  std::optional<double> cost_bound;

  /// `span` must not be shorter than the makespan. Throws InputError.
  [[nodiscard]] Charge total(Seconds span) const {
    return until_makespan + charge_of(draw_after, supply, makespan, span);
  }
};

struct Saving {
  Charge amount;
  Charge of;  // the total that it is taken from
  Seconds added_wait;
};

struct ScheduleRow {
  Setup setup;
  const ScheduleRun* run;
  const ScheduleRun* baseline;
  Charge total;
  std::optional<Saving> saving;    // against the baseline
  std::optional<Saving> shutdown;  // of the baseline, if it shut idle nodes down

  /// What no schedule can save more than, in kg and money.
  std::optional<double> possible_carbon{};
  std::optional<double> possible_cost{};
};

struct ScheduleStudy {
  std::map<Setup, ScheduleRun> runs;
  std::vector<ScheduleRow> rows;
  Seconds span;               // over which all rows are accounted
  bool lacks_bounds = false;  // although there is a signal
  std::list<Draft> drafts;    // of the rows' own files
};

/// Leaves the folder as it is until the drafts are committed. Throws InputError or Interrupted.
ScheduleStudy run_schedules(const ScheduleScenario& scenario, const std::filesystem::path& folder, Fidelity fidelity,
                            const Workers& workers);

/// The columns of results.csv.
Record schedule_record(const ScheduleScenario& scenario, const ScheduleStudy& study, const ScheduleRow& row);

/// The rows of skipped.csv.
std::vector<Record> skipped_records(const ScheduleScenario& scenario, const ScheduleStudy& study);

/// The saving over the most that is possible. None where that is nothing.
std::optional<double> share_of_possible(double saved, std::optional<double> possible, double total);

}  // namespace joulecast
