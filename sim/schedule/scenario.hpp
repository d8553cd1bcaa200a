// Schedule scenarios; docs/scheduling.md describes them.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "sim/io/yaml_file.hpp"
#include "sim/model/run.hpp"
#include "sim/schedule/accounts.hpp"
#include "sim/schedule/policies/policies.hpp"
#include "sim/schedule/traces/trace.hpp"

namespace joulecast {

inline constexpr std::size_t most_schedule_rows = 500;

/// An item of a list of kernel jobs.
struct KernelJob {
  std::string name;
  std::string place;
  Problem problem;
  Placement placement;     // empty: every core
  std::vector<int> nodes;  // which its jobs take in turn; empty if `ranks` is given
  int ranks = 0;
  std::optional<int> most_nodes;  // to which green-window may widen them
  std::optional<Seconds> time_limit;
};

struct JobList {
  std::shared_ptr<const Trace> trace = std::make_shared<Trace>();
  std::vector<KernelJob> kernels;  // one for each of the trace's queues, or none
  bool energy_is_rapl = false;     // and so lacks the rest of a node
};

struct JobPower {
  std::optional<Watts> watts;
  std::string kernel;

  friend auto operator<=>(const JobPower&, const JobPower&) = default;
};

/// One row of a scenario.
struct Setup {
  const PolicyKind* policy = nullptr;
  std::shared_ptr<const Platform> platform;
  std::optional<int> nodes;
  std::optional<int> processors_per_node;
  std::optional<Instant> start;
  Seconds max_delay = day;
  SignalPointer carbon;
  SignalPointer price;
  SignalPointer solar;
  bool has_foresight = false;
  SignalPointer carbon_forecast;
  std::optional<Seconds> suspend_cost;
  JobPower job_power;
  std::optional<Watts> idle_power;
  std::optional<Seconds> idle_shutdown;
  std::optional<Watts> power_cap;
  std::optional<Watts> power_budget;
  double pue = 1;
  std::string green_queue;  // names joined by +; empty for all

  /// Without the settings that its policy does not heed, so that rows which must come out the same are equal.
  [[nodiscard]] Setup essence() const;

  /// The same under easy.
  [[nodiscard]] Setup baseline() const;

  friend auto operator<=>(const Setup&, const Setup&) = default;
};

struct ScheduleScenario {
  std::vector<Setup> rows;
  std::map<const Platform*, JobList> jobs;  // they differ only where the platform times a job
  TimeZone zone;
  SignalPointer windows;
  std::optional<bool> wants_bounds;
  std::map<std::string, std::string> places;  // of the keys, and under "" of the file

  [[nodiscard]] const JobList& jobs_of(const Setup& setup) const { return jobs.at(setup.platform.get()); }
  [[nodiscard]] const std::string& place(const std::string& key) const {
    return places.at(places.contains(key) ? key : "");
  }

  /// By its key, or else by a policy that moves work.
  [[nodiscard]] bool asks_for_bounds() const;

  /// These fill in the defaults.
  [[nodiscard]] Cluster cluster(const Setup& setup) const;
  [[nodiscard]] Supply supply(const Setup& setup) const;
  [[nodiscard]] Brief brief(const Setup& setup) const;

  /// None where the jobs' own node counts hold.
  [[nodiscard]] std::optional<int> processors_per_node(const Setup& setup) const;
};

/// To submit a job, a scenario needs neither jobs nor a policy, and its rows are not checked.
enum class Purpose : std::uint8_t { simulate, submit };

/// Paths count from `folder`. Throws InputError.
ScheduleScenario read_schedule(const YamlValue& root, const std::filesystem::path& folder,
                               Purpose purpose = Purpose::simulate);

/// The key `jobs`. Throws InputError.
JobList read_jobs(const YamlValue& entry, const std::filesystem::path& folder, const TimeZone& zone,
                  const Platform& platform);

/// Throws InputError unless the row has what its policy needs.
void check_policy(const ScheduleScenario& scenario, const Setup& row);

}  // namespace joulecast
