// Measures one GPU of a node for a fit, with joulecast-gpu-probe. Like the campaign of the cores, it goes on from its
// file.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "calib/fit/campaign.hpp"

namespace joulecast {

struct GpuCampaignOptions {
  std::optional<Launcher> launcher;  // none: on this computer, without MPI
  bool quick;
  bool allow_busy;
  std::filesystem::path runs_file;
  std::function<void(const std::string&)> tell;
  std::function<void(const Progress&)> show;
};

/// None, after telling why, where there is no GPU to measure. Runs are placed on the first of so many sockets. Throws
/// as run_campaign() does.
std::optional<CampaignResult> run_gpu_campaign(const GpuCampaignOptions& options, int sockets);

/// `base` with GPUs as surveyed. If it has none, what the survey does not tell is guessed, for a fit to start from.
Platform with_gpus(Platform base, const NodeSurvey& node);

}  // namespace joulecast
