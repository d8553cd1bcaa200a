// The files that say what happened to each job; docs/schedule-results.md describes them.
#pragma once

#include "sim/io/files.hpp"
#include "sim/schedule/accounts.hpp"
#include "sim/schedule/workload.hpp"

namespace joulecast {

struct Outcome {
  const Trace& trace;
  const Workload& workload;
  const Supply& supply;
  const Schedule& schedule;
  std::span<const JobAccount> accounts;
};

void write_jobs(const Outcome& outcome, Draft& file);
void write_stints(const Outcome& outcome, Draft& file);

}  // namespace joulecast
