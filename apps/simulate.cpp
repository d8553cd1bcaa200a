// joulecast simulate
#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <variant>

#include "apps/advice.hpp"
#include "apps/commands.hpp"
#include "apps/exit_status.hpp"
#include "apps/progress_bar.hpp"
#include "apps/report/report.hpp"
#include "apps/result_table.hpp"
#include "apps/simulate_schedule.hpp"
#include "sim/io/files.hpp"
#include "sim/io/input_error.hpp"
#include "sim/sweep/product.hpp"
#include "sim/sweep/result_folder.hpp"
#include "sim/sweep/study.hpp"

namespace joulecast {
namespace {

struct NamedScenario {
  std::string name;
  std::variant<Scenario, ScheduleScenario> scenario;
};

/// Reads all scenarios first, so that a mistake in the last does not wait for the others to run.
std::vector<NamedScenario> read_scenarios(const std::vector<std::filesystem::path>& files) {
  std::vector<NamedScenario> scenarios;
  std::map<std::string, std::filesystem::path> file_of;
  for (const auto& file : files) {
    const YamlValue root = YamlValue::load(file);
    auto& [name, scenario] = scenarios.emplace_back(NamedScenario{file.stem().string(), {}});
    if (kind_of(root) == ScenarioKind::schedule) {
      scenario = read_schedule(root, file.parent_path());
    } else {
      scenario = read_scenario(root, file.parent_path());
    }
    if (name == "." || name == "..") throw InputError(file.string(), "its name gives no folder; rename it");
    if (const auto [other, fresh] = file_of.emplace(name, file); !fresh) {
      throw InputError(file.string(), fmt::format("its results would overwrite those of {}; rename one of them",
                                                  other->second.string()));
    }
  }
  return scenarios;
}

void say_where(const std::filesystem::path& folder) {
  say(fmt::format("Wrote {}/{}, and the tables beside it", printable(folder.string()), ResultFolder::report_name));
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
               std::get<Scenario>(asked.scenario).cases.size());
    if (!study.results.empty()) fmt::print(stderr, "Wrote them to {}/results.csv\n", shown);
    return exit_interrupted + study.interruption;
  }
  replace_file(folder / ResultFolder::advice_name, advice_text(study));
  if (const auto records = mix_records(study.mixes); !records.empty()) {
    replace_file(folder / ResultFolder::mix_name, to_csv(records));
  }
  replace_file(folder / ResultFolder::report_name, sweep_report(asked.name, study));
  say_where(folder);
  return status;
}

/// What goes to standard output. A table is printed as each scenario ends, and records once all have.
class Printer {
 public:
  explicit Printer(Format format) : format_(format) {}

  void add(ScenarioKind kind, const std::string& text, const std::vector<Record>& records) {
    if (format_ == Format::table) fmt::print("{}{}", std::exchange(has_printed_, true) ? "\n" : "", text);
    std::fflush(stdout);
    // A CSV table has one set of columns.
    std::ranges::copy(records, std::back_inserter(records_[format_ == Format::csv ? kind : ScenarioKind::sweep]));
  }

  void finish() {
    if (format_ == Format::json) fmt::print("{}", to_json(records_[ScenarioKind::sweep]));
    if (format_ != Format::csv) return;
    for (const auto& each : records_)
      fmt::print("{}{}", std::exchange(has_printed_, true) ? "\n" : "", to_csv(each.second));
  }

 private:
  Format format_;
  bool has_printed_ = false;
  std::map<ScenarioKind, std::vector<Record>> records_;
};

int simulate_sweep(const NamedScenario& asked, ResultFolder& folder, const SimulateOptions& options, Printer& printer) {
  StagedProgress progress;
  const Study study = run_study(std::get<Scenario>(asked.scenario),
                                {printable(asked.name), options.fidelity, options.best_only,
                                 progress.workers(options.jobs), std::bind_front(&ResultFolder::add, &folder)});
  progress.clear();
  folder.rewrite(study.results);
  if (!study.results.empty()) {
    const std::string advice = advice_text(study);
    std::vector<Record> records(study.results.size());
    std::ranges::transform(study.results, records.begin(), result_record);
    printer.add(ScenarioKind::sweep, result_table(study.results) + (advice.empty() ? "" : "\n") + advice, records);
  }
  return conclude(asked, study, folder.path());
}

}  // namespace

int simulate(const SimulateOptions& options) {
  const std::vector<NamedScenario> scenarios = read_scenarios(options.scenarios);
  std::vector<ResultFolder> folders;
  folders.reserve(scenarios.size());
  for (const NamedScenario& each : scenarios) folders.emplace_back(options.output / each.name);

  int status = 0;
  Printer printer(options.format);
  for (std::size_t i = 0; i < scenarios.size() && status < exit_interrupted; ++i) {
    if (const auto* schedule = std::get_if<ScheduleScenario>(&scenarios[i].scenario)) {
      const ScheduleOutput output = simulate_schedule(scenarios[i].name, *schedule, folders[i].path(), options);
      printer.add(ScenarioKind::schedule, output.summary, output.records);
      say_where(folders[i].path());
    } else {
      status = std::max(status, simulate_sweep(scenarios[i], folders[i], options, printer));
    }
  }
  printer.finish();
  return status;
}

}  // namespace joulecast
