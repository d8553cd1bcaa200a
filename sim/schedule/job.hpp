// Jobs, and the cluster that runs them. Times count from the first submission; power is that of a node at the plug.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <vector>

#include "sim/model/platform.hpp"
#include "sim/model/units.hpp"

namespace joulecast {

inline constexpr int most_nodes = 1'000'000;

enum class Ending : std::uint8_t { completed, failed, timed_out, killed };

/// A way to run a kernel job.
struct Shape {
  int nodes;
  Seconds time;
  Watts power;
};

/// What a policy may know of a job.
struct Request {
  Seconds submit;
  Seconds requested;
  Watts power;  // of a node that the job has to itself
  int nodes = 0;
  float share = 1;  // of its nodes that it is billed for; the rest of them counts as idle
  int queue = 0;
  const std::vector<Shape>* shapes = nullptr;  // of a kernel job, by their nodes
};

struct Job : Request {
  Seconds run;
  Seconds logged_wait{-1};  // negative where the log has none
  int source = 0;           // its place in the trace
};

struct Cluster {
  int nodes = 0;
  Watts idle_power;
  std::optional<Watts> budget{};
  std::optional<Seconds> suspend_cost{};   // none: jobs cannot be suspended
  std::optional<Seconds> idle_shutdown{};  // none: nodes stay on
  Platform::Shutdown shutdown{};

  [[nodiscard]] Watts halt_power() const { return idle_power * shutdown.halt_load; }
  [[nodiscard]] Watts boot_power() const { return idle_power * shutdown.boot_load; }
  [[nodiscard]] Watts off_power() const { return std::min(idle_power, shutdown.off_power); }

  /// The least and the most that a node without a job draws.
  [[nodiscard]] Watts least_rest() const {
    return idle_shutdown ? std::min({off_power(), halt_power(), boot_power()}) : idle_power;
  }
  [[nodiscard]] Watts most_rest() const { return idle_shutdown ? std::max(idle_power, halt_power()) : idle_power; }

  /// What the budget leaves for jobs.
  [[nodiscard]] Watts headroom() const { return budget ? *budget - nodes * most_rest() : Watts(never.value); }

  [[nodiscard]] Watts node_power(Watts job_power, double share) const {
    return idle_power + share * (job_power - idle_power);
  }

  /// What a job on `count` nodes takes of the headroom, from the moment that they boot.
  [[nodiscard]] Watts claim(int count, Watts job_power, double share) const {
    const Watts most = std::max({node_power(job_power, share), most_rest(), idle_shutdown ? boot_power() : Watts()});
    return budget ? count * (most - most_rest()) : Watts();
  }
};

/// Nodes from `first` to before `end`.
struct NodeRange {
  int first;
  int end;
};

/// A job's time on one set of nodes.
struct Stint {
  Seconds begin;
  Seconds end;
  Watts power;
  int job;
  int nodes;
  std::uint32_t first_range;
  std::uint32_t ranges;
};

struct PowerChange {
  Seconds time;
  Watts more;
};

struct Schedule {
  std::vector<Stint> stints;  // in the order in which they were given nodes
  std::vector<NodeRange> ranges;
  std::vector<PowerChange> rest_changes;  // of nodes that halt, are off or boot, against being idle
  long overbooked = 0;                    // jobs of the log that found too few free nodes
};

}  // namespace joulecast
