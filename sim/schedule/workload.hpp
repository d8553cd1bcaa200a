// A scenario's jobs as one of its rows runs them: on whole nodes, with a power, and under its cap.
#pragma once

#include <vector>

#include "sim/schedule/profiles.hpp"

namespace joulecast {

/// What came of fitting the log to the cluster.
struct Fitting {
  Counts rejected;
  Counts remarks;
  long with_own_power = 0;  // jobs that are billed by their record
  Watts usual_power;        // of the others
  int processors_per_node = 0;
  double inflation = 0;  // whole nodes over what was asked, in core hours, less 1
};

struct Workload {
  Workload(const ScheduleScenario& scenario, const Setup& setup, const Profiles& profiles);
  Workload(const Workload&) = delete;
  Workload& operator=(const Workload&) = delete;
  ~Workload() = default;

  std::vector<Job> jobs;
  std::vector<Job> rejected;
  std::vector<std::vector<Shape>> shapes;  // to which the jobs point
  Fitting fitting;
};

}  // namespace joulecast
