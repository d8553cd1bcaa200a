// Measures real nodes for a fit. Each run is saved as it ends, and a campaign on the same file goes on from there.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "calib/fit/campaign_plan.hpp"
#include "calib/fit/launcher.hpp"
#include "calib/fit/throttle_plan.hpp"
#include "sim/model/platform.hpp"
#include "sim/sweep/sweep.hpp"

namespace joulecast {

struct CampaignOptions {
  Launcher launcher;
  int nodes;
  Seconds budget;
  bool quick;
  bool allow_busy;
  ThrottleWishes wishes;
  std::filesystem::path runs_file;
  std::function<void(const std::string&)> tell;
  std::function<void(const Progress&)> show;
};

struct CampaignResult {
  NodeSurvey node;
  std::vector<MeasuredRun> runs;  // all that the file holds
};

/// Throws InputError, Interrupted, and std::runtime_error for a launch that failed or a node that stays busy.
CampaignResult run_campaign(const CampaignOptions& options);

/// The rows that a program printed, among whatever its launcher added.
std::vector<MeasuredRun> printed_runs(const std::string& output);

/// `base`, with what the node has said about itself.
Platform as_surveyed(Platform base, const NodeSurvey& node);

}  // namespace joulecast
