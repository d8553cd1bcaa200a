// What the sweep engine says about a scenario's jobs.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "sim/schedule/scenario.hpp"
#include "sim/sweep/sweep.hpp"

namespace joulecast {

/// The ways to run a kernel job.
struct KernelProfile {
  std::vector<Shape> shapes;   // by their nodes
  std::map<int, Result> runs;  // by their nodes; also those that cannot run
  int usual_nodes = 0;         // of a job that gives its ranks
};

/// What a job of a trace draws, and what the cap does to it.
struct TraceProfile {
  Watts loaded;             // a node without a cap
  double stretch = 1;       // of its time
  double power_factor = 1;  // of its power above idle
};

struct Profiles {
  std::vector<KernelProfile> kernels;
  TraceProfile trace;
};

/// Of all that a setup's profiles depend on.
using ProfileKey = std::tuple<const Platform*, std::optional<Watts>, std::string>;
ProfileKey profile_key(const Setup& setup);

/// For each row and its baseline. Throws InputError, Interrupted, or std::runtime_error if a worker fails.
std::map<ProfileKey, Profiles> profile_jobs(const ScheduleScenario& scenario, Fidelity fidelity,
                                            const Workers& workers);

}  // namespace joulecast
