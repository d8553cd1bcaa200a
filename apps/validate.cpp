// joulecast validate
#include <fmt/core.h>

#include <algorithm>

#include "apps/commands.hpp"
#include "apps/comparison_records.hpp"
#include "apps/progress_bar.hpp"
#include "apps/report/report.hpp"
#include "apps/result_table.hpp"
#include "calib/fit/measurement_files.hpp"
#include "calib/fit/validation.hpp"
#include "sim/io/files.hpp"
#include "sim/io/input_error.hpp"
#include "sim/io/option_keys.hpp"
#include "sim/io/platform_file.hpp"
#include "sim/io/table.hpp"
#include "sim/io/values.hpp"
#include "sim/sweep/result_folder.hpp"

namespace joulecast {
namespace {

std::string run_table(const std::vector<Comparison>& comparisons) {
  std::vector<std::vector<std::string>> lines = {{"kernel", "precision", "n", "ranks", "placement", "set", "time (s)",
                                                  "predicted", "error", "power (W)", "predicted", "error", "energy (J)",
                                                  "predicted", "error"}};
  for (const Comparison& each : comparisons) {
    const Configuration& asked = each.run.configuration;
    std::string kernel = asked.problem.kernel;
    for (const std::string& phrase : option_phrases(asked.problem)) kernel += ", " + phrase;
    auto& line =
        lines.emplace_back(std::vector{kernel, to_text(asked.problem.precision),
                                       each.time && asked.problem.n > 0 ? std::to_string(asked.problem.n) : "",
                                       std::to_string(asked.ranks), to_text(asked.placement), to_text(asked.throttle)});
    for (const auto& pair : {each.time, each.power, each.energy}) {
      if (!pair) {
        line.insert(line.end(), 3, "-");
        continue;
      }
      line.insert(line.end(),
                  {digits(pair->measured), digits(pair->predicted), fmt::format("{:+.1f} %", 100 * pair->error())});
    }
  }
  return aligned(lines, "<<>>>>>>>>>>>>>");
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
  const std::string title =
      fmt::format("{}-on-{}", platform.name, printable(std::filesystem::path(options.runs.front()).stem().string()));
  const std::filesystem::path page = options.output.value_or("results") / title / ResultFolder::report_name;
  if (options.output) prepare_file(page);
  StagedProgress progress;
  const auto [comparisons, omissions] = validate_platform(
      platform, runs, {options.fastest, options.min_time, options.allow_busy, progress.workers(options.jobs)});
  progress.clear();
  const std::vector<ErrorSummary> summaries = summarise(comparisons);
  if (summaries.empty())
    throw InputError(options.runs.front(), "nothing to compare; " + describe(omissions, runs.size()));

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
  try {
    prepare_file(page);
  } catch (const InputError& error) {
    // The answer has been printed, and nobody asked for a folder.
    fmt::print(stderr, "No report: {}\n", error.what());
    return 0;
  }
  replace_file(page, validation_report(title, platform, comparisons, describe(omissions, runs.size())));
  fmt::print(stderr, "Wrote {}\n", printable(page.string()));
  return 0;
}

}  // namespace joulecast
