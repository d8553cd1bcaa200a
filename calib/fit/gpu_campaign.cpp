#include "calib/fit/gpu_campaign.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "calib/fit/measurement_files.hpp"
#include "sim/io/files.hpp"
#include "sim/io/input_error.hpp"
#include "sim/io/platform_file.hpp"
#include "sim/io/survey_json.hpp"
#include "sim/model/parameters.hpp"

namespace joulecast {
namespace {

constexpr const char* probe = "joulecast-gpu-probe";

struct GpuTrial {
  std::string what;
  std::vector<int> sizes{};
  int stencil = 0;

  [[nodiscard]] std::string label() const { return stencil > 0 ? fmt::format("{}-{}-points", what, stencil) : what; }
};

/// Each has a size at which its calls' latency is all, and sizes far beyond a GPU's cache. The largest take 3 GB.
std::vector<GpuTrial> plan_for(Bytes memory) {
  const auto scaled = [&](double size, double dimensions) {
    return static_cast<int>(size * std::pow(std::min(1.0, memory / Bytes(8e9)), 1 / dimensions));
  };
  return {{"idle"},
          {"gpu-copy", {8, 1'000'000, 32'000'000}},
          {"gpu-stream", {1000, scaled(3e7, 1), scaled(1.5e8, 1)}},
          {"gpu-gemm", {scaled(4096, 2), scaled(8192, 2)}},
          {"spmv", {24, scaled(160, 3), scaled(256, 3)}, 7},
          {"spmv", {scaled(128, 3)}, 27},
          {"cg", {24, scaled(128, 3), scaled(224, 3)}, 7},
          {"cg", {scaled(160, 3)}, 27}};
}

std::string launch(const GpuCampaignOptions& options, std::vector<std::string> command,
                   const std::function<void()>& tick) {
  if (options.launcher) return options.launcher->run(1, 1, command, tick);
  command.front() = program_folder() / command.front();
  const ProcessPool::Exit exit = run_to_end(command, "", tick);
  if (exit.status == 0 && exit.signal == 0) return exit.output;
  throw std::runtime_error(fmt::format("this failed:\n  {}\n{}", fmt::join(command, " "), exit.errors));
}

std::optional<NodeSurvey> survey(const GpuCampaignOptions& options) {
  std::string reason = "this joulecast was built without CUDA";
  try {
    if (std::filesystem::exists(program_folder() / probe)) {
      for (const std::string& line : lines_of(launch(options, {probe, "node"}, [] {}))) {
        if (auto node = survey_from_json(line)) return node;
      }
      reason = "the probe did not answer";
    }
  } catch (const Interrupted&) {
    throw;
  } catch (const std::runtime_error& error) {
    reason = last_complaint(error.what()).value_or(error.what());
  }
  options.tell("No GPU is measured: " + reason);
  return std::nullopt;
}

std::vector<MeasuredRun> saved_runs(const std::filesystem::path& file, const NodeSurvey& node) {
  if (!std::filesystem::exists(file) || std::filesystem::is_empty(file)) return {};
  std::vector<MeasuredRun> runs = parse_runs(file.string(), read_text(file, runs_file_megabytes));
  for (const MeasuredRun& run : runs) {
    if (run.processor == node.processor) continue;
    throw InputError(run.place, fmt::format("this run was not measured on {}; move the file away, or choose another -o",
                                            in_quotes(node.processor)));
  }
  return runs;
}

}  // namespace

std::optional<CampaignResult> run_gpu_campaign(const GpuCampaignOptions& options, int sockets) {
  const std::optional<NodeSurvey> node = survey(options);
  if (!node) return std::nullopt;
  if (node->other_load > 0 && !options.allow_busy)
    throw std::runtime_error(
        "another program is using the GPU, which spoils times and energies. Run the same command when it is quiet, or "
        "add --no-gpu or --allow-busy");
  options.tell(
      fmt::format("GPUs: {} of {}; one is measured", node->values.at("gpu.per_node"), printable(node->processor)));
  if (node->meter.empty()) options.tell("Only its time will be measured: " + node->why_no_meter);
  check_appendable(options.runs_file);
  const std::vector<MeasuredRun> saved = saved_runs(options.runs_file, *node);
  const std::vector<GpuTrial> plan = plan_for(Bytes(node->values.at("gpu.memory")));
  for (std::size_t done = 0; done < plan.size(); ++done) {
    const GpuTrial& trial = plan[done];
    if (std::ranges::contains(saved, trial.label(), &MeasuredRun::name)) continue;
    std::vector<std::string> command = {probe, trial.what, options.quick ? "--time=1s" : "--time=3s"};
    if (!trial.sizes.empty()) command.push_back(fmt::format("--n={}", fmt::join(trial.sizes, ",")));
    if (trial.stencil > 0) command.push_back(fmt::format("--stencil={}", trial.stencil));
    const Progress progress{done, plan.size(), static_cast<double>(done) / static_cast<double>(plan.size())};
    std::vector<MeasuredRun> fresh = printed_runs(launch(options, command, [&] { options.show(progress); }));
    for (MeasuredRun& run : fresh) {
      run.name = trial.label();
      run.configuration.placement.resize(sockets);
    }
    append_runs(options.runs_file, fresh);
  }
  return CampaignResult{*node, saved_runs(options.runs_file, *node)};
}

Platform with_gpus(Platform base, const NodeSurvey& node) {
  if (base.gpu.per_node == 0) {
    base.gpu = read_platform(find_platform("a30-cluster")).gpu;
    for (const Parameter& parameter : parameters()) {
      if (parameter.is_of_gpu()) base.provenance[parameter.key] = {Standing::assumed, "as on a30-cluster"};
    }
  }
  return as_surveyed(base, node);
}

}  // namespace joulecast
