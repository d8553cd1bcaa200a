// The energy, carbon and money of a schedule.
//
//   draw = nodes * idle + sum over running jobs of (their power - idle) + what halted nodes differ by      at the plug
//   grid = max(0, pue * draw - solar)                                       the sun is used first; its surplus is lost
//   carbon, cost = integral of grid * signal
//
// Each job bears the share of the grid's draw that it has of the whole at that moment, and idle nodes bear the rest.
//
// Example: 2 nodes, idle at 100 W, run one job at 300 W on one node for an hour, with a PUE of 1.5, 200 W of sun and
// 500 g/kWh. The grid gives 400 Wh, or 200 g, of which the job bears 150 g.
#pragma once

#include <span>
#include <vector>

#include "sim/schedule/job.hpp"
#include "sim/schedule/signals/signal.hpp"

namespace joulecast {

/// Where the power comes from. Any signal may be null.
struct Supply {
  Instant start{};
  SignalPointer carbon{};
  SignalPointer price{};
  SignalPointer solar{};
  SignalPointer windows{};
  double pue = 1;

  /// Throws InputError unless all signals reach from the start to `end`.
  void require(Seconds end) const;
};

struct Charge {
  Joules wall;
  Joules green;       // of that: from the sun, or within the windows
  double carbon = 0;  // kg
  double cost = 0;

  friend Charge operator+(const Charge& a, const Charge& b) {
    return {a.wall + b.wall, a.green + b.green, a.carbon + b.carbon, a.cost + b.cost};
  }
  friend Charge operator*(const Charge& a, double b) { return {a.wall * b, a.green * b, a.carbon * b, a.cost * b}; }
};

/// In watts at the plug, from time 0 for ever.
Steps draw_of(const Schedule& schedule, std::span<const Job> jobs, const Cluster& cluster);

/// Of the whole cluster, between two times. Throws InputError.
Charge charge_of(const Steps& draw, const Supply& supply, Seconds from, Seconds to);

/// What happened to a job.
struct JobAccount {
  Seconds start = never;
  Seconds finish;
  Seconds held;  // the time on its nodes
  Charge charge;
  int last_stint = 0;
  int stints = 0;

  [[nodiscard]] Seconds wait(const Job& job) const {
    return stints == 1 ? start - job.submit : std::max(finish - job.submit - held, Seconds());
  }
};

Seconds makespan_of(const Schedule& schedule);

/// Throws InputError.
std::vector<JobAccount> job_accounts(const Schedule& schedule, std::span<const Job> jobs, const Steps& draw,
                                     const Supply& supply);

}  // namespace joulecast
