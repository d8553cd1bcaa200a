// joulecast validate
#include <fmt/core.h>

#include <algorithm>

#include "apps/commands.hpp"
#include "apps/progress_bar.hpp"
#include "apps/result_table.hpp"
#include "calib/fit/measurement_files.hpp"
#include "calib/fit/validation.hpp"
#include "sim/io/input_error.hpp"
#include "sim/io/platform_file.hpp"
#include "sim/io/table.hpp"
#include "sim/io/values.hpp"

namespace joulecast {
namespace {

Record record_of(const Comparison& each) {
  const MeasuredRun& run = each.run;
  const Configuration& asked = run.configuration;
  Record record = {{"run", run.name},
                   {"kernel", asked.problem.kernel},
                   {"precision", to_text(asked.problem.precision)},
                   {"n", each.time ? Cell(long{asked.problem.n}) : Cell()},
                   {"ranks", long{asked.ranks}},
                   {"nodes", long{run.nodes}},
                   {"placement", to_text(asked.placement)},
                   {"covers", each.covers}};
  const auto add = [&](const std::optional<Pair>& pair, const char* measured, const char* predicted,
                       const char* error) {
    record.insert(record.end(), {{measured, pair ? Cell(pair->measured) : Cell()},
                                 {predicted, pair ? Cell(pair->predicted) : Cell()},
                                 {error, pair ? Cell(pair->error()) : Cell()}});
  };
  add(each.time, "measured_time_s", "predicted_time_s", "time_error");
  add(each.power, "measured_power_w", "predicted_power_w", "power_error");
  add(each.energy, "measured_energy_j", "predicted_energy_j", "energy_error");
  return record;
}

Record record_of(const ErrorSummary& summary) {
  return {{"kernel", summary.kernel},       {"quantity", summary.quantity},   {"runs", long{summary.runs}},
          {"median_error", summary.median}, {"p90_error", summary.ninetieth}, {"worst_error", summary.worst},
          {"median_bias", summary.bias}};
}

template <class Item>
std::vector<Record> records_of(const std::vector<Item>& items) {
  std::vector<Record> records(items.size());
  std::ranges::transform(items, records.begin(), [](const Item& item) { return record_of(item); });
  return records;
}

std::string run_table(const std::vector<Comparison>& comparisons) {
  std::vector<std::vector<std::string>> lines = {{"kernel", "precision", "n", "ranks", "placement", "time (s)",
                                                  "predicted", "error", "power (W)", "predicted", "error", "energy (J)",
                                                  "predicted", "error"}};
  for (const Comparison& each : comparisons) {
    const Configuration& asked = each.run.configuration;
    auto& line = lines.emplace_back(std::vector{asked.problem.kernel, to_text(asked.problem.precision),
                                                each.time ? std::to_string(asked.problem.n) : "",
                                                std::to_string(asked.ranks), to_text(asked.placement)});
    for (const auto& pair : {each.time, each.power, each.energy}) {
      if (!pair) {
        line.insert(line.end(), 3, "-");
        continue;
      }
      line.insert(line.end(),
                  {digits(pair->measured), digits(pair->predicted), fmt::format("{:+.1f} %", 100 * pair->error())});
    }
  }
  return aligned(lines, "<<>>>>>>>>>>>>");
}

std::string summary_table(const std::vector<ErrorSummary>& summaries) {
  std::vector<std::vector<std::string>> lines = {
      {"error of", "", "runs", "median", "90th percentile", "worst", "median bias"}};
  const auto percent = [](double share) { return fmt::format("{:.1f} %", 100 * share); };
  for (const ErrorSummary& each : summaries) {
    lines.push_back({each.kernel, each.quantity, std::to_string(each.runs), percent(each.median),
                     percent(each.ninetieth), percent(each.worst), fmt::format("{:+.1f} %", 100 * each.bias)});
  }
  return aligned(lines, "<<>>>>>");
}

}  // namespace

int validate(const ValidateOptions& options) {
  const Platform platform = read_platform(find_platform(options.platform));
  const std::vector<MeasuredRun> runs = read_measurements(options.runs, say);
  StagedProgress progress;
  const auto [comparisons, omissions] = validate_platform(
      platform, runs, {options.fastest, options.min_time, options.allow_busy, progress.workers(options.jobs)});
  progress.clear();
  const std::vector<ErrorSummary> summaries = summarise(comparisons);
  if (summaries.empty()) throw InputError(options.runs, "nothing to compare; " + describe(omissions, runs.size()));

  if (options.format == Format::json) {
    fmt::print("{{\n\"runs\": {},\n\"summary\": {}}}\n", to_json(records_of(comparisons)),
               to_json(records_of(summaries)));
  } else if (options.format == Format::csv) {
    fmt::print("{}", to_csv(records_of(comparisons)));
  } else {
    fmt::print("{}\n{}\nAn error is predicted over measured, less one. Power and energy cover each run's window.\n",
               run_table(comparisons), summary_table(summaries));
  }
  std::fflush(stdout);
  fmt::print(stderr, "{}.\n", describe(omissions, runs.size()));
  return 0;
}

}  // namespace joulecast
