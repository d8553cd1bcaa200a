#include "apps/simulate_schedule.hpp"

#include <algorithm>
#include <regex>

#include "apps/progress_bar.hpp"
#include "apps/report/report.hpp"
#include "apps/schedule_summary.hpp"

namespace joulecast {
namespace {

namespace fs = std::filesystem;

/// The tables of an earlier run that this one does not replace. Nothing else is touched.
void remove_stale_tables(const fs::path& folder, const ScheduleSummary& summary) {
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    const std::string name = entry.path().filename();
    const std::string policy = std::regex_replace(name, std::regex("-[0-9]+$"), "");
    if (!entry.is_directory() || !std::ranges::contains(policy_kinds, policy, &PolicyKind::name)) continue;
    const auto row = std::ranges::find(summary.rows, name, [](const ScheduleRow* each) { return each->run->folder; });
    std::error_code ignored;
    if (row == summary.rows.end() || (*row)->run->resumes == 0) fs::remove(entry.path() / "stints.csv", ignored);
    if (row != summary.rows.end()) continue;
    fs::remove(entry.path() / "jobs.csv", ignored);
    if (!entry.is_symlink()) fs::remove(entry.path(), ignored);  // if it is empty now
  }
}

}  // namespace

ScheduleOutput simulate_schedule(const std::string& name, const ScheduleScenario& scenario, const fs::path& folder,
                                 const SimulateOptions& options) {
  StagedProgress progress;
  ScheduleStudy study = run_schedules(scenario, folder, options.fidelity, progress.workers(options.jobs));
  progress.clear();
  const ScheduleSummary summary(scenario, study);
  ScheduleOutput output{{}, summary.text()};
  for (const ScheduleRow& row : study.rows) output.records.push_back(schedule_record(scenario, study, row));
  const std::vector<Record> skipped = skipped_records(scenario, study);
  study.drafts.emplace_back(folder / "results.csv").add(to_csv(output.records));
  study.drafts.emplace_back(folder / "skipped.csv")
      .add(skipped.empty() ? "fate,folder,reason,jobs,first_line\n" : to_csv(skipped));
  study.drafts.emplace_back(folder / "summary.txt").add(output.summary);
  study.drafts.emplace_back(folder / "report.html").add(schedule_report(name, scenario, study, summary));
  for (Draft& draft : study.drafts) draft.commit();
  remove_stale_tables(folder, summary);
  return output;
}

}  // namespace joulecast
