// What a calibration measures on a given kind of node.
#pragma once

#include <string>
#include <vector>

#include "sim/model/measured_run.hpp"
#include "sim/model/node_survey.hpp"

namespace joulecast {

/// One launch.
struct Trial {
  std::string what;  // a kernel's name, or a probe's
  Precision precision = Precision::double_precision;
  int ranks = 1;
  Placement placement;
  std::vector<int> sizes{};  // for a kernel, the order at its first rung
  // A kernel climbs three rungs. The first is small; each later one is sized from the one before, to take its share.
  // Under a cap or a set clock it takes a fourth, long enough for a cap to settle.
  int rung = 0;
  double share = 0;  // of the time of a kernel's top rung
  Throttle throttle{};
  int stencil = 0;  // of a sparse kernel, which has one size and no rungs, and takes its share by its iterations

  [[nodiscard]] bool is_kernel() const { return rung > 0 || stencil > 0; }
  /// The same when a campaign resumes, and different for each trial of a plan.
  [[nodiscard]] std::string label() const;
};

struct CampaignScope {
  int nodes = 1;
  bool quick = false;
  bool has_meter = false;
  std::vector<Throttle> throttles{};
};

/// One round, in the order of running.
std::vector<Trial> plan_campaign(const NodeSurvey& node, const CampaignScope& scope);

/// So many that a sparse trial takes about `target`, if each rank streams at `rate`.
int iterations_for(const Trial& trial, Seconds target, BytesPerSecond rate);

/// The order at which the kernel of `below` should take `target`, within the node's memory.
int next_order(const MeasuredRun& below, Seconds target, Bytes node_memory);

}  // namespace joulecast
