// The nodes without a job. One that stays idle for long enough halts, is off, and must boot before its next job.
#pragma once

#include <vector>

#include "sim/schedule/job.hpp"

namespace joulecast {

class NodePool {
 public:
  /// All nodes are idle at time 0. Keeps references to both, and adds to the schedule's ranges and changes of power.
  NodePool(const Cluster& cluster, Schedule& schedule);

  /// Takes up to `count` nodes: those that are ready soonest, and of these the lowest. Returns when all are ready.
  Seconds take(int count, Seconds now);

  void give_back(NodeRange range, Seconds now);

  /// Lets the nodes that are left shut down in their time.
  void close() { settle(never); }

 private:
  struct Free {
    NodeRange range;
    Seconds halts;  // when it begins to; -never once it is off
  };

  void settle(Seconds now);
  void note_halt(int count, Seconds halts);
  Seconds wake(int count, Seconds halts, Seconds now);

  const Cluster& cluster_;
  Schedule& schedule_;
  std::vector<Free> free_;  // by their first node, falling, because the lowest come and go most
};

}  // namespace joulecast
