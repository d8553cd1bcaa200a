// The tables of a schedule study; docs/schedule-results.md describes them.
#include <cmath>

#include "sim/schedule/study.hpp"

namespace joulecast {
namespace {

Cell if_given(bool is_given, double value) { return is_given ? Cell(value) : Cell(); }
Cell if_given(std::optional<double> value) { return value ? Cell(*value) : Cell(); }
Cell name_of(const SignalPointer& signal) { return signal ? Cell(signal->label().name) : Cell(); }

Record settings_of(const ScheduleScenario& scenario, const ScheduleRow& row) {
  const Setup& setup = row.setup;
  const ScheduleRun& run = *row.run;
  const char* const sight = setup.has_foresight ? "perfect" : "persistence";
  const int per_node = run.fitting.processors_per_node;
  return {{"platform", setup.platform->name},
          {"nodes", static_cast<long>(run.cluster.nodes)},
          {"processors_per_node", per_node > 0 ? Cell(static_cast<long>(per_node)) : Cell()},
          {"start", to_text(run.supply.start, scenario.zone, "%FT%T%Ez")},
          {"carbon", name_of(setup.carbon)},
          {"price", name_of(setup.price)},
          {"solar", name_of(setup.solar)},
          {"pue", setup.pue},
          {"job_power", setup.job_power.kernel.empty() ? cell_of(setup.job_power.watts) : Cell(setup.job_power.kernel)},
          {"idle_power_w", run.cluster.idle_power.value},
          {"power_cap_w", cell_of(setup.power_cap)},
          {"power_budget_w", cell_of(setup.power_budget)},
          {"idle_shutdown_s", cell_of(setup.idle_shutdown)},
          {"max_delay_s", setup.max_delay.value},
          {"forecast", setup.carbon_forecast ? name_of(setup.carbon_forecast) : Cell(sight)},
          {"suspend_cost_s", cell_of(setup.suspend_cost)},
          {"green_queue", setup.green_queue.empty() ? "all" : setup.green_queue}};
}

}  // namespace

std::optional<double> share_of_possible(double saved, std::optional<double> possible, double total) {
  return possible && *possible > 1e-7 * std::abs(total) ? std::optional(saved / *possible) : std::nullopt;
}

Record schedule_record(const ScheduleScenario& scenario, const ScheduleStudy& study, const ScheduleRow& row) {
  const ScheduleRun& run = *row.run;
  const Charge& total = row.total;
  const bool has_price = row.setup.price != nullptr;
  const bool has_carbon = row.setup.carbon != nullptr;
  const bool has_jobs = run.jobs > 0;
  const Saving saving = row.saving.value_or(Saving());
  const Saving shutdown = row.shutdown.value_or(Saving());
  const Charge idle = total + run.of_jobs * -1;
  Record record = {
      {"policy", std::string(row.setup.policy->name)},
      {"jobs", run.jobs},
      {"rejected", run.fitting.rejected.total()},
      {"makespan_s", run.makespan.value},
      {"mean_wait_s", if_given(has_jobs, run.mean_wait.value)},
      {"max_wait_s", if_given(has_jobs, run.max_wait.value)},
      {"mean_bounded_slowdown", if_given(has_jobs, run.mean_slowdown)},
      {"late_jobs", run.late_jobs},
      {"utilisation", if_given(study.span > Seconds(), run.node_seconds / (run.cluster.nodes * study.span.value))},
      {"wall_j", total.wall.value},
      {"cost", if_given(has_price, total.cost)},
      {"carbon_kg", if_given(has_carbon, total.carbon)},
      {"cost_bound", if_given(row.baseline->cost_bound)},
      {"carbon_bound_kg", if_given(row.baseline->carbon_bound)},
      {"green_share",
       if_given((row.setup.solar || scenario.windows) && total.wall > Joules(), total.green / total.wall)},
      {"peak_power_w", run.peak_power.value},
      {"skipped", scenario.jobs_of(row.setup).trace->skipped.total()},
      {"resumes", run.resumes},
      {"span_s", study.span.value},
      {"job_j", run.of_jobs.wall.value},
      {"idle_j", idle.wall.value},
      {"facility_j", row.setup.pue * total.wall.value},
      {"idle_cost", if_given(has_price, idle.cost)},
      {"idle_carbon_kg", if_given(has_carbon, idle.carbon)},
      {"cost_saving", if_given(has_price && row.saving, saving.amount.cost)},
      {"carbon_saving_kg", if_given(has_carbon && row.saving, saving.amount.carbon)},
      {"cost_saving_of_bound", if_given(share_of_possible(saving.amount.cost, row.possible_cost, total.cost))},
      {"carbon_saving_of_bound", if_given(share_of_possible(saving.amount.carbon, row.possible_carbon, total.carbon))},
      {"added_wait_s", if_given(row.saving.has_value(), saving.added_wait.value)},
      {"shutdown_saving_j", if_given(row.shutdown.has_value(), shutdown.amount.wall.value)},
      {"shutdown_cost_saving", if_given(has_price && row.shutdown, shutdown.amount.cost)},
      {"shutdown_carbon_saving_kg", if_given(has_carbon && row.shutdown, shutdown.amount.carbon)},
      {"core_hour_inflation", run.fitting.inflation},
      {"currency", has_price ? Cell(row.setup.price->label().currency) : Cell()},
      {"folder", run.folder}};
  record.append_range(settings_of(scenario, row));
  return record;
}

std::vector<Record> skipped_records(const ScheduleScenario& scenario, const ScheduleStudy& study) {
  std::vector<Record> records;
  const auto add = [&](const char* fate, const std::string& folder, const Counts& counts) {
    for (const auto& [reason, count] : counts.all()) {
      records.push_back({{"fate", fate},
                         {"folder", folder},
                         {"reason", reason},
                         {"jobs", count.jobs},
                         {"first_line", count.first_line}});
    }
  };
  add("skipped", "", scenario.jobs_of(scenario.rows.front()).trace->skipped);
  std::vector<const ScheduleRun*> seen;
  for (const ScheduleRow& row : study.rows) {
    if (!std::ranges::contains(seen, row.run))
      add("rejected", seen.emplace_back(row.run)->folder, row.run->fitting.rejected);
  }
  return records;
}

}  // namespace joulecast
