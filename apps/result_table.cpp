#include "apps/result_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <functional>

#include "apps/advice.hpp"
#include "kernels/kernel_list.hpp"
#include "sim/io/option_keys.hpp"
#include "sim/io/values.hpp"
#include "sim/model/feasibility.hpp"

namespace joulecast {
namespace {

/// A setting of a run. One that is the same in all rows is left out of the table, unless it is `always` shown.
struct Setting {
  const char* title;
  char alignment;
  bool always;
  std::function<std::string(const Case&)> text;
  bool is_optional = false;  // an empty cell means that it does not apply
};

#define TEXT(expression)                                             \
  [](const Case& asked) -> std::string {                             \
    [[maybe_unused]] const Configuration& run = asked.configuration; \
    return expression;                                               \
  }

std::vector<Setting> settings() {
  std::vector<Setting> all = {
      {"platform", '<', false, TEXT(asked.platform->name)},
      {"kernel", '<', true, TEXT(run.problem.kernel)},
      {"precision", '<', false, TEXT(to_text(run.problem.precision))},
      {"n", '>', true, TEXT(std::to_string(run.problem.n))},
      {"scaling", '<', false, TEXT(run.problem.n_per_rank > 0 ? "weak" : "strong")},
      {"block", '>', false, TEXT(kernel_named(run.problem.kernel).has_block ? std::to_string(run.problem.block) : ""),
       true},
      {"ranks", '>', true, TEXT(std::to_string(run.ranks))},
      {"grid", '>', false, TEXT(has_usual_grid(run.problem) ? "" : to_text(run.problem.grid))},
      {"placement", '>', true, TEXT(to_text(run.placement))},
      {"nodes", '>', true, TEXT(std::to_string(nodes_needed(run.ranks, run.placement)))},
      {"cap", '>', false, TEXT(run.throttle.power_cap ? to_text(*run.throttle.power_cap) : "TDP")},
      {"clock", '>', false, TEXT(run.throttle.frequency ? to_text(*run.throttle.frequency) : "auto")},
  };
  for (const OptionKey& key : option_keys) {
    all.push_back(
        {key.name, '>', false, [&key](const Case& asked) { return key.text(asked.configuration.problem); }, true});
  }
  // The figures have the count.
  std::erase_if(all, [](const Setting& each) { return each.title == std::string_view("iterations"); });
  return all;
}

std::string marks(const std::optional<Merit>& merit) {
  if (!merit) return "";
  std::string text = merit->pareto ? "*" : " ";
  if (merit->recommended) text += " best";
  if (merit->tied) text += " ties";
  if (!merit->within_limits) text += " over a limit";
  return text;
}

/// Columns of results.csv that the table has too, where a row has a figure for them.
std::vector<std::pair<std::string_view, std::string>> further_columns(const std::vector<Result>& results) {
  const auto any = [&](const auto& holds) {
    return std::ranges::any_of(results, [&](const Result& each) { return each.prediction && holds(*each.prediction); });
  };
  std::vector<std::pair<std::string_view, std::string>> columns;
  if (any([](const Prediction& each) { return each.iterations.has_value(); }))
    columns = {{"iterations", "iterations"},
               {"dynamic_j_per_iteration", "dyn. J/iteration"},
               {"dynamic_j_per_unknown", "dyn. J/unknown"},
               {"peak_power_w", "peak (W)"}};
  if (any([](const Prediction& each) { return each.bill.setup_time > Seconds(); }))
    columns.emplace_back("setup_time_s", "set-up (s)");
  if (any([](const Prediction& each) { return each.bill.gpu > Joules(); })) columns.emplace_back("gpu_j", "GPU (J)");
  return columns;
}

std::string shown(const Record& record, std::string_view column) {
  const Cell& cell = std::ranges::find(record, column, &Field::column)->cell;
  if (const long* count = std::get_if<long>(&cell)) return std::to_string(*count);
  const double* value = std::get_if<double>(&cell);
  if (value == nullptr) return "-";
  return *value > 0 && *value < 1e-3 ? fmt::format("{:.2e}", *value) : digits(*value);
}

std::vector<std::string> figures(const Result& result, const Prediction& prediction,
                                 const std::vector<std::pair<std::string_view, std::string>>& further) {
  const Bill& bill = prediction.bill;
  std::vector<std::string> cells = {digits(bill.time.value), digits((bill.energy() / bill.time).value),
                                    digits(bill.energy().value), digits(bill.wall.value),
                                    digits((prediction.useful_flops / bill.energy()).value / 1e9)};
  const Record record = further.empty() ? Record() : result_record(result);
  for (const auto& [column, title] : further) cells.push_back(shown(record, column));
  std::string quality = prediction.residual ? fmt::format("{:.2g}", *prediction.residual) : "-";
  if (prediction.sampling_error > 0) quality = fmt::format("{:.1f} %", 100 * prediction.sampling_error);
  cells.insert(cells.end(), {quality, marks(result.merit)});
  return cells;
}

}  // namespace

std::string digits(double value) {
  const int decimals = value > 0 ? std::clamp(2 - static_cast<int>(std::floor(std::log10(value))), 0, 12) : 0;
  return fmt::format("{:.{}f}", value, decimals);
}

std::string result_table(const std::vector<Result>& results) {
  const Fidelity fidelity = results.front().fidelity;
  std::vector<std::vector<std::string>> lines(results.size() + 1);
  std::string alignment;
  std::vector<std::string> common;
  for (const Setting& setting : settings()) {
    std::vector<std::string> cells(results.size());
    std::ranges::transform(results, cells.begin(), setting.text, &Result::asked);
    const auto first = std::ranges::find_if_not(cells, &std::string::empty);
    const auto agrees = [&](const std::string& cell) {
      return cell == *first || (cell.empty() && setting.is_optional);
    };
    if (first == cells.end()) continue;
    if (!setting.always && std::ranges::all_of(cells, agrees)) {
      if (*first != "strong") common.push_back(fmt::format("{} {}", setting.title, *first));
      continue;
    }
    alignment += setting.alignment;
    lines.front().emplace_back(setting.title);
    for (std::size_t row = 0; row < results.size(); ++row) lines[row + 1].push_back(cells[row]);
  }
  common.push_back("fidelity " + to_text(fidelity));

  const auto further = further_columns(results);
  alignment += std::string(6 + further.size(), '>') + '<';
  lines.front().insert(lines.front().end(), {"time (s)", "power (W)", "energy (J)", "wall (J)", "Gflop/J"});
  for (const auto& [column, title] : further) lines.front().push_back(title);
  lines.front().insert(lines.front().end(), {fidelity == Fidelity::execute ? "residual" : "sampling", ""});
  for (std::size_t row = 0; row < results.size(); ++row) {
    const Result& result = results[row];
    const auto cells = result.prediction ? figures(result, *result.prediction, further) : std::vector{result.status};
    lines[row + 1].insert(lines[row + 1].end(), cells.begin(), cells.end());
    if (result.skipped()) lines[row + 1].clear();
  }
  std::erase(lines, std::vector<std::string>());
  return fmt::format("{}\n\n{}\n* No other row solves this problem both faster and with less energy at the plug.\n{}\n",
                     fmt::join(common, ", "), aligned(lines, alignment), fmt::join(caveats(results), "\n"));
}

}  // namespace joulecast
