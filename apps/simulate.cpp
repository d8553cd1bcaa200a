// joulecast simulate
#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "apps/advice.hpp"
#include "apps/commands.hpp"
#include "apps/exit_status.hpp"
#include "apps/progress_bar.hpp"
#include "apps/report/report.hpp"
#include "apps/result_table.hpp"
#include "sim/io/files.hpp"
#include "sim/io/input_error.hpp"
#include "sim/sweep/result_folder.hpp"
#include "sim/sweep/study.hpp"

namespace joulecast {
namespace {

struct NamedScenario {
  std::string name;
  Scenario scenario;
};

/// Reads all scenarios first, so that a mistake in the last does not wait for the others to run.
std::vector<NamedScenario> read_scenarios(const std::vector<std::filesystem::path>& files) {
  std::vector<NamedScenario> scenarios;
  std::map<std::string, std::filesystem::path> file_of;
  for (const auto& file : files) {
    const std::string& name = scenarios.emplace_back(NamedScenario{file.stem().string(), read_scenario(file)}).name;
    if (name == "." || name == "..") throw InputError(file.string(), "its name gives no folder; rename it");
    if (const auto [other, fresh] = file_of.emplace(name, file); !fresh) {
      throw InputError(file.string(), fmt::format("its results would overwrite those of {}; rename one of them",
                                                  other->second.string()));
    }
  }
  return scenarios;
}

/// Writes what needs the whole sweep, tells how it ended, and returns the exit status.
int conclude(const NamedScenario& asked, const Study& study, const std::filesystem::path& folder) {
  int status = 0;
  const std::string shown = printable(folder.string());
  if (const auto failures = std::ranges::count_if(study.results, &Result::failed); failures > 0) {
    fmt::print(stderr, "{} of {} runs failed; their rows say why, and {}/failures.log has the details\n", failures,
               study.results.size(), shown);
    status = exit_failed;
  }
  if (study.interruption != 0) {
    fmt::print(stderr, "Interrupted after {} of {} configurations.\n", study.results.size(),
               asked.scenario.cases.size());
    if (!study.results.empty()) fmt::print(stderr, "Wrote them to {}/results.csv\n", shown);
    return exit_interrupted + study.interruption;
  }
  replace_file(folder / ResultFolder::advice_name, advice_text(study));
  if (const auto records = mix_records(study.mixes); !records.empty()) {
    replace_file(folder / ResultFolder::mix_name, to_csv(records));
  }
  replace_file(folder / ResultFolder::report_name, sweep_report(asked.name, study));
  fmt::print(stderr, "Wrote {}/{}, and the tables beside it\n", shown, ResultFolder::report_name);
  return status;
}

}  // namespace

int simulate(const SimulateOptions& options) {
  const std::vector<NamedScenario> scenarios = read_scenarios(options.scenarios);
  std::vector<ResultFolder> folders;
  folders.reserve(scenarios.size());
  for (const NamedScenario& each : scenarios) folders.emplace_back(options.output / each.name);

  int status = 0;
  std::vector<Record> records;
  for (std::size_t i = 0; i < scenarios.size() && status < exit_interrupted; ++i) {
    StagedProgress progress;
    const Study study = run_study(scenarios[i].scenario,
                                  {printable(scenarios[i].name), options.fidelity, options.best_only,
                                   progress.workers(options.jobs), std::bind_front(&ResultFolder::add, &folders[i])});
    progress.clear();
    folders[i].rewrite(study.results);
    if (options.format == Format::table && !study.results.empty()) {
      const std::string advice = advice_text(study);
      fmt::print("{}{}{}{}", i > 0 ? "\n" : "", result_table(study.results), advice.empty() ? "" : "\n", advice);
    }
    if (options.format != Format::table)
      std::ranges::transform(study.results, std::back_inserter(records), result_record);
    std::fflush(stdout);
    status = std::max(status, conclude(scenarios[i], study, folders[i].path()));
  }
  if (options.format == Format::json) fmt::print("{}", to_json(records));
  if (options.format == Format::csv) fmt::print("{}", to_csv(records));
  return status;
}

}  // namespace joulecast
