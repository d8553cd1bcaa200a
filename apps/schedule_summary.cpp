#include "apps/schedule_summary.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <set>

#include "apps/result_table.hpp"
#include "sim/io/values.hpp"

namespace joulecast {
namespace {

constexpr std::size_t most_findings = 6;

std::string signed_digits(double value) { return (value < 0 ? "-" : "") + digits(std::abs(value)); }
std::string percent(double part, double whole) {
  return fmt::format("{:.1f} %",
                     std::abs(part) <= 5e-4 * std::abs(whole) || whole == 0 ? 0 : 100 * part / std::abs(whole));
}

/// Carbon, money or energy.
struct Measure {
  const char* title;
  bool (*is_known)(const Setup&);
  double (*of)(const Charge&);
  std::string (*text)(double, const Setup&);
  const char* noun;
  std::optional<double> ScheduleRow::* possible;
};

const Measure carbon{"CO2",
                     [](const Setup& setup) { return setup.carbon != nullptr; },
                     [](const Charge& charge) { return charge.carbon; },
                     [](double value, const Setup&) { return carbon_text(value); },
                     " of CO2",
                     &ScheduleRow::possible_carbon};
const Measure money{"cost",
                    [](const Setup& setup) { return setup.price != nullptr; },
                    [](const Charge& charge) { return charge.cost; },
                    [](double value, const Setup& setup) { return money_text(value, setup.price->label().currency); },
                    "",
                    &ScheduleRow::possible_cost};
const Measure energy{"energy",
                     [](const Setup&) { return true; },
                     [](const Charge& charge) { return charge.wall.value; },
                     [](double value, const Setup&) { return energy_text(Joules(value)); },
                     "",
                     nullptr};

/// The one that the policy aims at comes first.
std::vector<const Measure*> measures_of(const Setup& setup) {
  std::vector<const Measure*> measures = {&carbon, &money};
  if (setup.policy->aim == Aim::cost || setup.policy->aim == Aim::windows) std::ranges::reverse(measures);
  std::erase_if(measures, [&](const Measure* measure) { return !measure->is_known(setup); });
  return measures.empty() ? std::vector{&energy} : measures;
}

/// "1.2 t of CO2 (3.1 %) and 400 EUR (2.0 %)"; with verbs, "saves" or "adds" where that changes.
std::string amounts(const Setup& setup, const Charge& part, const Charge& whole, bool with_verbs) {
  std::vector<std::string> texts;
  std::string_view last_verb;
  for (const Measure* measure : measures_of(setup)) {
    double value = measure->of(part);
    if (std::abs(value) <= 1e-9 * std::abs(measure->of(whole))) value = 0;
    const std::string_view verb = value < 0 ? "adds " : "saves ";
    if (with_verbs) value = std::abs(value);
    texts.push_back(fmt::format("{}{}{} ({})", with_verbs && std::exchange(last_verb, verb) != verb ? verb : "",
                                measure->text(value, setup), measure->noun, percent(value, measure->of(whole))));
  }
  return fmt::format("{}", fmt::join(texts, " and "));
}

std::string wait_change(Seconds added) {
  if (std::abs(added.value) < 0.5) return "the mean wait stays as it is";
  return fmt::format("the mean wait {} by {}", added > Seconds() ? "grows" : "falls",
                     duration_text(Seconds(std::abs(added.value))));
}

std::optional<double> share_of(const ScheduleRow& row, const Measure& measure) {
  if (!row.saving || measure.possible == nullptr) return std::nullopt;
  return share_of_possible(measure.of(row.saving->amount), row.*measure.possible, measure.of(row.total));
}

std::string finding(const ScheduleRow& row, const std::string& label) {
  const Setup& setup = row.setup;
  if (!row.saving || !setup.policy->moves_work() || row.run->jobs == 0) {
    std::vector<std::string> totals = {energy_text(row.total.wall)};
    for (const Measure* measure : {&carbon, &money}) {
      if (measure->is_known(setup)) totals.push_back(measure->text(measure->of(row.total), setup) + measure->noun);
    }
    return fmt::format("Under {}, {} and the idle nodes take {}; the mean wait is {}.", label,
                       counted(row.run->jobs, "job"), fmt::join(totals, ", "), duration_text(row.run->mean_wait));
  }
  return fmt::format("Against easy, {} {}; {}.", label, amounts(setup, row.saving->amount, row.saving->of, true),
                     wait_change(row.saving->added_wait));
}

std::vector<std::string> findings_of(const ScheduleSummary& summary) {
  std::vector<std::string> all;
  const ScheduleRow* lead = nullptr;
  for (std::size_t i = 0; i < summary.rows.size() && all.size() < most_findings; ++i) {
    if (!summary.rows[i]->setup.policy->moves_work()) continue;
    if (lead == nullptr) lead = summary.rows[i];
    all.push_back(finding(*summary.rows[i], summary.labels[i]));
  }
  if (lead == nullptr) {
    const auto easy =
        std::ranges::find(summary.rows, baseline_policy, [](const ScheduleRow* row) { return row->setup.policy; });
    const std::size_t index = easy == summary.rows.end() ? 0 : easy - summary.rows.begin();
    lead = summary.rows[index];
    all.push_back(finding(*lead, summary.labels[index]));
  }
  const Setup& setup = lead->setup;
  const bool is_swept =
      std::ranges::any_of(summary.rows, [&](const ScheduleRow* row) { return row->baseline != lead->baseline; });
  const std::string scope = is_swept ? "With the settings of the first line, " : "";
  if (lead->saving && (setup.carbon || setup.price) && !!setup.carbon == !!lead->possible_carbon &&
      !!setup.price == !!lead->possible_cost) {
    const Charge possible{
        {}, {}, std::max(0.0, lead->possible_carbon.value_or(0)), std::max(0.0, lead->possible_cost.value_or(0))};
    all.push_back(fmt::format("{}delays of up to {}, no schedule saves more than {}{}.",
                              is_swept ? scope + "and " : "With ", duration_text(setup.max_delay),
                              amounts(setup, possible, lead->saving->of, false),
                              setup.carbon && setup.price ? ", each aimed at alone" : ""));
  }
  if (lead->shutdown) {
    const Charge& total = lead->saving ? lead->saving->of : lead->shutdown->of;
    all.push_back(fmt::format(
        "{}dle nodes account for {} under easy. Shutting them down after {} {}; {}.", is_swept ? scope + "i" : "I",
        amounts(setup, total + lead->baseline->of_jobs * -1, total, false), duration_text(trial_shutdown),
        amounts(setup, lead->shutdown->amount, lead->shutdown->of, true), wait_change(lead->shutdown->added_wait)));
  }
  return all;
}

/// What may tell two runs apart. A setting that a policy does not heed is empty.
std::vector<std::string> settings_of(const ScheduleScenario& scenario, const ScheduleRow& row) {
  const Setup setup = row.setup.essence();
  const auto named = [](const char* kind, const SignalPointer& signal) {
    return fmt::format("{} {}", kind, signal ? signal->label().name : "none");
  };
  const auto watts = [](const char* name, std::optional<Watts> value) {
    return value ? fmt::format("{} {:g} W", name, value->value) : fmt::format("no {}", name);
  };
  const auto time = [](const char* name, std::optional<Seconds> value, const char* without) {
    return value ? fmt::format("{} {}", name, duration_text(*value)) : without;
  };
  const auto only = [](bool is_heeded, const std::string& text) { return is_heeded ? text : ""; };
  const bool is_simulated = setup.policy->aim != Aim::replay;
  const char* const sight = setup.has_foresight ? "perfect" : "persistence";
  return {
      setup.platform->name,
      counted(row.run->cluster.nodes, "node"),
      fmt::format("{} a node", counted(row.run->fitting.processors_per_node, "processor")),
      "from " + to_text(row.run->supply.start, scenario.zone, "%F %R"),
      named("carbon", setup.carbon),
      named("price", setup.price),
      named("solar", setup.solar),
      fmt::format("PUE {:g}", setup.pue),
      setup.job_power.kernel.empty() ? watts("jobs at", setup.job_power.watts) : "jobs as " + setup.job_power.kernel,
      watts("idle at", row.run->cluster.idle_power),
      only(is_simulated, watts("cap", setup.power_cap)),
      only(is_simulated, watts("budget", setup.power_budget)),
      only(is_simulated, time("shutdown after", setup.idle_shutdown, "no shutdown")),
      time("delay", setup.max_delay, ""),
      only(setup.policy->plans(), (setup.carbon_forecast ? setup.carbon_forecast->label().name : sight) + " forecast"),
      only(setup.policy->moves_work(), time("resume", setup.suspend_cost, "no suspension")),
      only(setup.policy->aim == Aim::windows,
           "green: " + (setup.green_queue.empty() ? "all" : printable(setup.green_queue)))};
}

std::vector<std::string> labels_of(const ScheduleScenario& scenario, const std::vector<const ScheduleRow*>& rows) {
  std::vector<std::vector<std::string>> settings(rows.size());
  std::ranges::transform(rows, settings.begin(), [&](const ScheduleRow* row) { return settings_of(scenario, *row); });
  std::vector<std::set<std::string>> values(settings.front().size(), {""});
  for (const auto& row : settings) {
    for (std::size_t key = 0; key < row.size(); ++key) values[key].insert(row[key]);
  }
  std::vector<std::string> labels;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    std::vector<std::string> parts;
    for (std::size_t key = 0; key < values.size(); ++key) {
      // Nobody has a perfect forecast, so a figure that rests on one always says so.
      const std::string& text = settings[i][key];
      if (!text.empty() && (values[key].size() > 2 || text == "perfect forecast")) parts.push_back(text);
    }
    labels.push_back(std::string(rows[i]->setup.policy->name) +
                     (parts.empty() ? "" : fmt::format(" ({})", fmt::join(parts, ", "))));
  }
  return labels;
}

std::string table_of(const ScheduleSummary& summary) {
  std::vector<std::vector<std::string>> lines(summary.rows.size() + 1);
  std::string alignment;
  const auto add = [&](const char* title, const auto& text_of) {
    std::vector<std::string> cells(summary.rows.size());
    std::ranges::transform(summary.rows, cells.begin(),
                           [&](const ScheduleRow* row) -> std::string { return text_of(*row); });
    if (std::ranges::all_of(cells, &std::string::empty)) return;
    alignment += alignment.empty() ? '<' : '>';
    lines.front().emplace_back(title);
    for (std::size_t i = 0; i < cells.size(); ++i) lines[i + 1].push_back(cells[i]);
  };
  add("policy", [&](const ScheduleRow& row) {
    return summary.labels[std::ranges::find(summary.rows, &row) - summary.rows.begin()];
  });
  for (const Measure* measure : {&carbon, &money, &energy}) {
    add(measure->title, [&](const ScheduleRow& row) {
      return measure->is_known(row.setup) ? measure->text(measure->of(row.total), row.setup) : "";
    });
    if (measure == &energy) break;
    add("saved", [&](const ScheduleRow& row) {
      return measure->is_known(row.setup) && row.saving && row.run != row.baseline
                 ? percent(measure->of(row.saving->amount), measure->of(row.saving->of))
                 : "";
    });
    add("of bound", [&](const ScheduleRow& row) {
      const auto share = share_of(row, *measure);
      return share && row.setup.policy->moves_work() ? fmt::format("{:.0f} %", 100 * *share) : "";
    });
  }
  if (std::ranges::any_of(summary.rows,
                          [](const ScheduleRow* row) { return row->run->fitting.rejected.total() > 0; })) {
    add("rejected", [](const ScheduleRow& row) { return std::to_string(row.run->fitting.rejected.total()); });
  }
  add("mean wait", [](const ScheduleRow& row) { return duration_text(row.run->mean_wait); });
  add("longest", [](const ScheduleRow& row) { return duration_text(row.run->max_wait); });
  add("late", [](const ScheduleRow& row) { return std::to_string(row.run->late_jobs); });
  add("makespan", [](const ScheduleRow& row) { return duration_text(row.run->makespan); });
  return aligned(lines, alignment);
}

}  // namespace

std::string carbon_text(double kilograms) {
  if (std::abs(kilograms) >= 1000) return signed_digits(kilograms / 1000) + " t";
  return std::abs(kilograms) >= 1 ? signed_digits(kilograms) + " kg" : signed_digits(1000 * kilograms) + " g";
}

std::string money_text(double amount, const std::string& currency) {
  return signed_digits(amount) + (currency.empty() ? "" : " " + currency);
}

std::string energy_text(Joules joules) {
  const double kilowatt_hours = joules / kilowatt_hour;
  return std::abs(kilowatt_hours) >= 1000 ? signed_digits(kilowatt_hours / 1000) + " MWh"
                                          : signed_digits(kilowatt_hours) + " kWh";
}

std::string duration_text(Seconds time) {
  if (time < 2 * minute) return fmt::format("{:.3g} s", std::round(100 * time.value) / 100);
  if (time < hour) return fmt::format("{:.3g} min", time / minute);
  return time < 10 * day ? fmt::format("{:.3g} h", time / hour) : digits(time / day) + " d";
}

ScheduleSummary::ScheduleSummary(const ScheduleScenario& scenario, const ScheduleStudy& study)
    : caveats(schedule_caveats(scenario, study)) {
  for (const ScheduleRow& row : study.rows) {
    if (!std::ranges::contains(rows, row.run, &ScheduleRow::run)) rows.push_back(&row);
  }
  labels = labels_of(scenario, rows);
  findings = findings_of(*this);
  table = table_of(*this);
}

std::string ScheduleSummary::text() const {
  return fmt::format("{}\n\n{}\n{}\n", fmt::join(findings, "\n"), table, fmt::join(caveats, "\n"));
}

}  // namespace joulecast
