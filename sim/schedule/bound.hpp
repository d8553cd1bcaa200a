// The least carbon or cost that any schedule could have, if each job were freely divisible, up to its width, between
// its submission and its deadline.
//
// It is a min-cost flow of work from jobs to slots of time, within which the signals are constant. An arc carries what
// the job's nodes can do in its part of the slot, and a slot what the cluster can. Without sun, the flow is in node
// seconds and each job pays for its own power. With sun it is in joules, the first of which are free in each slot. Both
// are exact where all jobs have one power, and otherwise err low, as does taking every idle node to be off at once, or
// pooling like jobs in a large problem.
#pragma once

#include <optional>
#include <span>

#include "sim/schedule/accounts.hpp"

namespace joulecast {

/// Pairs of a job and a slot, beyond which there is no bound.
inline constexpr long most_bound_arcs = 10'000'000;

struct BoundProblem {
  std::span<const Job> jobs;
  std::span<const Seconds> deadlines;
  const Cluster& cluster;
  const Supply& supply;
  Seconds span;  // over which idle nodes are billed
};

/// In kg or money, by `signal`, which is one of the supply's. None if it needs more than `most_arcs`.
std::optional<double> lower_bound(const BoundProblem& problem, const Signal& signal, long most_arcs);

}  // namespace joulecast
