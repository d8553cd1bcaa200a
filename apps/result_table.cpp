#include "apps/result_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <functional>

#include "apps/advice.hpp"
#include "kernels/kernel_list.hpp"
#include "sim/io/tuning_keys.hpp"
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
      {"block", '>', false, TEXT(kernel_named(run.problem.kernel).has_block ? std::to_string(run.problem.block) : ""),
       true},
      {"ranks", '>', true, TEXT(std::to_string(run.ranks))},
      {"grid", '>', false, TEXT(has_usual_grid(run.problem) ? "" : to_text(run.problem.grid))},
      {"placement", '>', true, TEXT(to_text(run.placement))},
      {"nodes", '>', true, TEXT(std::to_string(nodes_needed(run.ranks, run.placement)))},
      {"cap", '>', false, TEXT(run.throttle.power_cap ? to_text(*run.throttle.power_cap) : "TDP")},
      {"clock", '>', false, TEXT(run.throttle.frequency ? to_text(*run.throttle.frequency) : "auto")},
  };
  for (const TuningKey& key : tuning_keys) {
    all.push_back(
        {key.name, '>', false, [&key](const Case& asked) { return key.text(asked.configuration.problem); }, true});
  }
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

std::vector<std::string> figures(const Result& result, const Prediction& prediction) {
  const Bill& bill = prediction.bill;
  std::string quality = prediction.residual ? fmt::format("{:.2g}", *prediction.residual) : "-";
  if (prediction.sampling_error > 0) quality = fmt::format("{:.1f} %", 100 * prediction.sampling_error);
  return {digits(bill.time.value),
          digits((bill.energy() / bill.time).value),
          digits(bill.energy().value),
          digits(bill.wall.value),
          digits((prediction.useful_flops / bill.energy()).value / 1e9),
          quality,
          marks(result.merit)};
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
      common.push_back(fmt::format("{} {}", setting.title, *first));
      continue;
    }
    alignment += setting.alignment;
    lines.front().emplace_back(setting.title);
    for (std::size_t row = 0; row < results.size(); ++row) lines[row + 1].push_back(cells[row]);
  }
  common.push_back("fidelity " + to_text(fidelity));

  alignment += ">>>>>><";
  lines.front().insert(lines.front().end(), {"time (s)", "power (W)", "energy (J)", "wall (J)", "Gflop/J",
                                             fidelity == Fidelity::execute ? "residual" : "sampling", ""});
  for (std::size_t row = 0; row < results.size(); ++row) {
    const Result& result = results[row];
    const auto cells = result.prediction ? figures(result, *result.prediction) : std::vector{result.status};
    lines[row + 1].insert(lines[row + 1].end(), cells.begin(), cells.end());
    if (result.skipped()) lines[row + 1].clear();
  }
  std::erase(lines, std::vector<std::string>());
  return fmt::format("{}\n\n{}\n* No other row solves this problem both faster and with less energy at the plug.\n{}\n",
                     fmt::join(common, ", "), aligned(lines, alignment), fmt::join(caveats(results), "\n"));
}

}  // namespace joulecast
