// joulecast calibrate
#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>

#include "apps/commands.hpp"
#include "apps/progress_bar.hpp"
#include "apps/report/report.hpp"
#include "calib/fit/campaign.hpp"
#include "calib/fit/fit.hpp"
#include "calib/fit/gpu_campaign.hpp"
#include "calib/fit/measurement_files.hpp"
#include "calib/fit/slurm.hpp"
#include "sim/io/files.hpp"
#include "sim/io/input_error.hpp"
#include "sim/io/platform_file.hpp"
#include "sim/io/table.hpp"
#include "sim/io/values.hpp"

namespace joulecast {
namespace {

namespace fs = std::filesystem;

fs::path beside(fs::path platform_file, const char* extension) { return platform_file.replace_extension(extension); }

void check_writable(const fs::path& file, bool force) {
  prepare_file(file);
  if (!force && fs::exists(fs::symlink_status(file))) {
    throw InputError(file.string(), "exists; choose another -o, or add --force to replace it");
  }
}

Seconds budget_of(const CalibrateOptions& options) {
  return options.budget.value_or(Seconds(options.quick ? 60 : 600));
}

int nodes_of(const CalibrateOptions& options) {
  return options.nodes.value_or(options.launcher || options.sbatch ? 2 : 1);
}

/// The same calibration, for running within a Slurm job.
std::vector<std::string> command_in_job(const CalibrateOptions& options, const Launcher& launcher) {
  std::vector<std::string> command = {program_folder() / "joulecast",
                                      "calibrate",
                                      "--launcher=" + launcher.command(),
                                      fmt::format("--nodes={}", nodes_of(options)),
                                      fmt::format("--budget={}s", budget_of(options).value),
                                      "--base=" + options.base,
                                      "--output=" + options.output.string()};
  for (const auto& [is_set, flag] : {std::pair(options.quick, "--quick"),
                                     {options.force, "--force"},
                                     {options.allow_busy, "--allow-busy"},
                                     {options.gpu_only, "--gpu-only"},
                                     {options.no_gpu, "--no-gpu"}}) {
    if (is_set) command.emplace_back(flag);
  }
  if (options.power_caps) command.push_back("--power-caps=" + *options.power_caps);
  if (options.frequencies) command.push_back("--frequencies=" + *options.frequencies);
  if (options.jobs) command.push_back(fmt::format("--jobs={}", *options.jobs));
  return command;
}

int write_batch_script(const CalibrateOptions& options) {
  const Launcher launcher(options.launcher.value_or("srun"));
  if (!launcher.is_srun()) throw InputError("--sbatch", "needs srun as the launcher");
  const fs::path file = beside(options.output, ".sbatch");
  check_writable(file, options.force);
  replace_file(file, batch_script(job_options(launcher, nodes_of(options), budget_of(options)),
                                  command_in_job(options, launcher)));
  fmt::print(stderr, "Wrote {}. Submit it with:\n", printable(file.string()));
  fmt::print("{}\n", shell_line({"sbatch", file}));
  return 0;
}

struct Material {
  Platform base;
  std::vector<MeasuredRun> runs;
  std::string source;
};

Material from_files(const CalibrateOptions& options, const Platform& base) {
  Material material{base, {}, ""};
  std::vector<std::string> names;
  for (const std::string& argument : options.from) {
    if (std::error_code missing; fs::equivalent(argument, options.output, missing)) {
      throw InputError(argument, "is also the output; choose another -o");
    }

    names.push_back(printable(fs::path(argument).filename().string()));
  }
  material.runs = read_measurements(options.from, say);
  const auto has_gpu_energy = [](const MeasuredRun& run) { return run.energies.gpu.value_or(Joules()) > Joules(); };
  if (base.gpu.per_node == 0 && std::ranges::any_of(material.runs, has_gpu_energy))
    say(fmt::format("{} has no GPUs, so their energies are not fitted; --base a30-cluster has some.", base.name));
  material.source =
      names.size() > 3 ? fmt::format("{} files", names.size()) : fmt::format("{}", fmt::join(names, ", "));
  material.base.description = fmt::format("{}, fitted to {}", base.description, material.source);
  return material;
}

Material from_nodes(const CalibrateOptions& options, const Platform& base, StagedProgress& progress) {
  const Launcher launcher(options.launcher.value_or("mpirun"));
  if (launcher.is_srun() && std::getenv("SLURM_JOB_ID") == nullptr) {
    // One job waits in the queue once, and keeps the same nodes for all runs.
    exec_in_allocation(job_options(launcher, nodes_of(options), budget_of(options)), command_in_job(options, launcher));
  }
  const auto tell = [&](const std::string& text) {
    progress.clear();
    say(text);
  };
  const auto show = [&](const Progress& so_far) { progress.show("measuring", so_far); };
  Material material{base, {}, ""};
  fs::path runs_file = beside(options.output, ".runs.csv");
  const auto take = [&](const std::vector<MeasuredRun>& runs) {
    material.runs.append_range(runs);
    material.source += (material.source.empty() ? "" : ", ") + printable(runs_file.filename().string());
  };
  try {
    if (!options.gpu_only) {
      const auto [node, runs] =
          run_campaign({launcher, nodes_of(options), budget_of(options), options.quick, options.allow_busy,
                        parse_wishes(options.power_caps, options.frequencies), runs_file, tell, show});
      take(runs);
      material.base = as_surveyed(base, node);
      material.base.description =
          fmt::format("{} x {} cores of {}", material.base.node.sockets, material.base.socket.cores, node.processor);
    }
    runs_file = beside(options.output, ".gpu.csv");
    const GpuCampaignOptions gpu_options{options.launcher ? std::optional(launcher) : std::nullopt,
                                         options.quick,
                                         options.allow_busy,
                                         runs_file,
                                         tell,
                                         show};
    if (const auto gpu = options.no_gpu ? std::nullopt : run_gpu_campaign(gpu_options, material.base.node.sockets)) {
      take(gpu->runs);
      material.base = with_gpus(material.base, gpu->node);
      material.base.description += fmt::format(", with {} x {}", material.base.gpu.per_node, gpu->node.processor);
    }
    if (material.runs.empty()) throw InputError("--gpu-only", "there is nothing else to measure");
    return material;
  } catch (const InputError&) {
    throw;
  } catch (const std::runtime_error&) {
    if (fs::exists(runs_file))
      tell(fmt::format("The runs so far are in {}; the same command goes on from there.", runs_file.string()));
    throw;
  }
}

std::string report(const Fit& fit, std::size_t runs) {
  std::string text =
      fmt::format("Fitted to {}; {}.\n", counted(fit.configurations, "configuration"), describe(fit.omissions, runs));
  std::vector<std::string> misses;
  misses.reserve(fit.scatter.size());
  for (const auto& [kind, miss] : fit.scatter) misses.push_back(fmt::format("{} {:.1f} %", kind, 100 * miss));
  text += fmt::format("Median misfit: {}.\n", fmt::join(misses, ", "));

  const auto shown = [&](const std::string& key, double value) {
    return format_quantity(value, parameter_named(key).dimension, 4);
  };
  std::vector<std::vector<std::string>> lines = {{"measured", "value", "95 % interval"}};
  for (const std::string& key : fit.measured) {
    const auto [low, high] = fit.platform.provenance.at(key).interval.value_or(std::pair(0.0, 0.0));
    lines.push_back(
        {key, shown(key, parameter_named(key).get(fit.platform)), shown(key, low) + " to " + shown(key, high)});
  }
  if (!fit.measured.empty()) text += "\n" + aligned(lines, "<><");
  lines = {{"not determined", "value", "why"}};
  for (const std::string& key : fit.unsettled) {
    lines.push_back({key, shown(key, parameter_named(key).get(fit.platform)), fit.platform.provenance.at(key).source});
  }
  if (!fit.unsettled.empty()) text += "\n" + aligned(lines, "<><");
  text += fmt::format("\nA node has {} x {} cores. ", fit.platform.node.sockets, fit.platform.socket.cores);
  return text + "The runs say nothing about the other values, which stay as they were.\n";
}

}  // namespace

int calibrate(const CalibrateOptions& options) {
  const Platform base = read_platform(find_platform(options.base));
  if (options.output.extension() != ".yaml" && options.output.extension() != ".yml") {
    throw InputError("-o", "the platform file's name must end in .yaml");
  }
  check_writable(options.output, options.force);
  parse_wishes(options.power_caps, options.frequencies);  // before a job waits in a queue
  const fs::path page = beside(options.output, ".report.html");
  prepare_file(page);
  if (options.sbatch) return write_batch_script(options);

  StagedProgress progress;
  Material material = options.from.empty() ? from_nodes(options, base, progress) : from_files(options, base);
  if (options.allow_busy && std::ranges::any_of(material.runs, &MeasuredRun::disturbed))
    material.source += ", from a busy node";
  const Fit fit =
      fit_platform(material.base, material.runs, {material.source, options.allow_busy, progress.workers(options.jobs)});
  progress.clear();
  check_writable(options.output, options.force);  // minutes have passed
  replace_file(options.output, "# Written by joulecast calibrate.\n" + platform_text(fit.platform));
  fmt::print("{}", report(fit, material.runs.size()));
  if (!fit.has_energy) {
    const bool is_assumed = fit.platform.provenance.at("power.core").standing == Standing::assumed;
    fmt::print("There is no usable energy: only time is fitted, and power is still {}.\n",
               is_assumed ? "assumed" : "that of " + base.name);
  }
  std::fflush(stdout);
  replace_file(page, calibration_report(printable(options.output.stem().string()), fit,
                                        describe(fit.omissions, material.runs.size())));
  fmt::print(stderr, "Wrote {} and {}\n", printable(options.output.string()), printable(page.string()));
  return 0;
}

}  // namespace joulecast
