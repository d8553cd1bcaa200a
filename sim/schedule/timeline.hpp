// A schedule cut down to what a page can draw.
#pragma once

#include <vector>

#include "sim/schedule/job_tables.hpp"

namespace joulecast {

/// A job on neighbouring nodes.
struct Bar {
  Seconds begin;
  Seconds end;
  Seconds wait;  // of the job in all
  NodeRange nodes;
  int source;
};

struct Timeline {
  Seconds step;
  std::vector<double> power;  // the mean of each step, at the plug
  std::vector<Bar> bars;      // the largest, by their begin
  double drawn_share = 1;     // of the node time
};

Timeline timeline_of(const Outcome& outcome, const Steps& draw, std::size_t most_bars);

}  // namespace joulecast
