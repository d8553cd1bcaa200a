#include "calib/fit/validation.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "calib/fit/programs.hpp"

namespace joulecast {
namespace {

/// The most that the meters tell about package and DRAM, or else the plug.
std::optional<Pair> energy_pair(const Energies& measured, const Energies& predicted, std::string& covers) {
  Energies known = measured;
  if (known.package && known.dram) known.both = *known.package + *known.dram;
  for (const auto& [part, name] : {std::pair(&Energies::both, "package+dram"),
                                   {&Energies::package, "package"},
                                   {&Energies::wall, "wall"},
                                   {&Energies::dram, "dram"},
                                   {&Energies::gpu, "gpu"}}) {
    if (known.*part) {
      const bool adds_gpus = known.gpu && part != &Energies::wall && part != &Energies::gpu;
      covers = std::string(name) + (adds_gpus ? "+gpu" : "");
      const auto sum = [&](const Energies& of) {
        return ((of.*part).value_or(Joules()) + (adds_gpus ? of.gpu.value_or(Joules()) : Joules())).value;
      };
      return Pair{sum(known), sum(predicted)};
    }
  }
  return std::nullopt;
}

double quantile(std::vector<double> values, double share) {
  std::ranges::sort(values);
  const double position = share * static_cast<double>(values.size() - 1);
  const auto below = static_cast<std::size_t>(position);
  return std::lerp(values[below], values[std::min(below + 1, values.size() - 1)], position - std::floor(position));
}

}  // namespace

Comparison compare(const RunModel& model, const Platform& platform) {
  Comparison comparison{model.run(), {}, {}, {}, ""};
  const MeasuredRun& run = comparison.run;
  const RunModel::Forecast forecast = model.forecast(platform);
  if (model.predicts_time()) comparison.time = {run.time.value, forecast.time.value};
  // The set-up in a kernel's window is not predicted; it is taken to last as long as it did.
  const Seconds window = run.fills_window() ? run.window * (forecast.time / run.time)
                                            : std::max(run.window - run.time, Seconds()) + forecast.time;
  comparison.energy = energy_pair(run.energies, model.energies(platform, forecast, window), comparison.covers);
  if (run.energies.both && run.sum_holds_gpus && platform.gpu.per_node > 0) comparison.covers += "+gpu";
  if (const auto energy = comparison.energy) {
    comparison.power = {energy->measured / run.window.value, energy->predicted / window.value};
  }
  if (!model.predicts_time()) comparison.energy.reset();
  return comparison;
}

Validation validate_platform(const Platform& platform, const std::vector<MeasuredRun>& runs,
                             const ValidationOptions& options) {
  Validation validation;
  std::vector<RunModel> models;
  std::vector<Repeats> groups = usable_repeats(runs, options.allow_busy, validation.omissions);
  for (Repeats& repeats : groups) {
    const auto leave_out = [&](const char* reason, const auto& applies) {
      if (const auto count = std::erase_if(repeats, applies)) validation.omissions[reason] += static_cast<int>(count);
    };
    if (options.fastest && repeats.size() > 1) {
      validation.omissions["not the fastest repeat"] += static_cast<int>(repeats.size()) - 1;
      repeats.resize(1);
    }
    leave_out("counted, and under a cap that may bind", is_counted_under_cap);
    leave_out("shorter than asked for", [&](const MeasuredRun& run) { return run.time < options.min_time; });
  }
  std::erase_if(groups, std::mem_fn(&Repeats::empty));
  for (const std::vector<Repeats>& series : take_series(groups, 3, validation.omissions)) {
    validation.omissions["that show a program's work"] +=
        static_cast<int>(series.front().size() + series.back().size());
    models.append_range(between_ends(series, platform));
  }
  for (const Repeats& repeats : groups) {
    for (const MeasuredRun& run : repeats) models.emplace_back(run, platform);
  }
  add_profiles(models);
  simulate_runs(models, platform, &RunModel::anchor, options.workers, "simulating");
  for (const RunModel& model : models) validation.comparisons.push_back(compare(model, platform));
  return validation;
}

std::vector<ErrorSummary> summarise(const std::vector<Comparison>& comparisons) {
  std::vector<ErrorSummary> summaries;
  const auto add = [&](const std::string& title, const auto& belongs) {
    for (const auto& [quantity, name] :
         {std::pair(&Comparison::time, "time"), {&Comparison::power, "power"}, {&Comparison::energy, "energy"}}) {
      std::vector<double> errors;
      for (const Comparison& each : comparisons) {
        if (const auto pair = each.*quantity; pair && belongs(each)) errors.push_back(pair->error());
      }
      if (errors.empty()) continue;
      const double bias = quantile(errors, 0.5);
      for (double& error : errors) error = std::abs(error);
      summaries.push_back({title, name, static_cast<int>(errors.size()), quantile(errors, 0.5), quantile(errors, 0.9),
                           quantile(errors, 1), bias});
    }
  };
  std::set<std::string> kernels;
  for (const Comparison& each : comparisons) kernels.insert(each.run.configuration.problem.kernel);
  for (const std::string& kernel : kernels) {
    add(kernel, [&](const Comparison& each) { return each.run.configuration.problem.kernel == kernel; });
  }
  if (kernels.size() > 1) add("all", [](const Comparison&) { return true; });
  return summaries;
}

}  // namespace joulecast
