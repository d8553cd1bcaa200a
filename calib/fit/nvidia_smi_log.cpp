#include "calib/fit/nvidia_smi_log.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string.hpp>
#include <map>
#include <optional>
#include <ranges>
#include <tuple>

#include "sim/io/csv_file.hpp"
#include "sim/io/time_stamps.hpp"
#include "sim/io/values.hpp"

namespace joulecast {
namespace {

/// On most GPUs a reading is the mean of the second before it, so a run's first second is passed over.
constexpr Seconds lag(1);
constexpr Seconds shortest_run(3);
constexpr Seconds longest_gap(5);

const std::array<std::string, 3> power_columns = {"power.draw.instant_[w]", "power.draw_[w]", "power.draw.average_[w]"};
const std::array<std::string, 3> gpu_columns = {"index", "uuid", "pci.bus_id"};
const std::string load_column = "utilization.gpu_[%]";

struct Sample {
  Seconds time;  // since 1970
  Watts power;
  bool is_known_idle;
};

using Series = std::vector<Sample>;

Seconds time_of(const std::string& text) {
  const auto stamp = read_stamp(text);
  if (!stamp || !stamp->has_time || stamp->is_ambiguous)
    throw InputError(fmt::format("{} is not a time like 2026/07/14 08:12:38.696", in_quotes(text)));
  // A stamp drops the fraction of its second.
  const std::size_t mark = text.find_first_of(".,", text.find(':'));
  const double fraction = mark == std::string::npos ? 0 : std::strtod(("0." + text.substr(mark + 1)).c_str(), nullptr);
  return moments_of(*stamp, cctz::local_time_zone()).first.since_1970 + Seconds(fraction);
}

std::optional<Watts> power_of(const CsvFile& table, const CsvFile::Row& row) {
  for (const std::string& column : power_columns) {
    std::string text = table.text(row, column);
    if (text.empty() || text.starts_with('[')) continue;
    std::ranges::replace(text, ',', '.');
    if (!boost::iends_with(text, "w")) text += " W";
    return located(table.place(row) + ": " + column,
                   [&] { return Watts(parse_quantity(text, Dimension::power, 0, 1e4)); });
  }
  return std::nullopt;
}

/// Without a column that names the GPU, the rows of several come in bursts.
void check_is_one_gpu(const std::string& name, const Series& series) {
  const Seconds mean = (series.back().time - series.front().time) / static_cast<double>(series.size());
  std::size_t close = 0;
  for (std::size_t i = 1; i < series.size(); ++i) close += series[i].time - series[i - 1].time < mean / 4 ? 1 : 0;
  if (3 * close > series.size())
    throw InputError(name,
                     "seems to hold several GPUs, or has lost the fractions of its seconds; add index to --query-gpu");
}

std::map<std::string, Series> read_series(const std::string& name, std::string_view text) {
  std::vector<std::string> known = {"timestamp", load_column};
  known.append_range(power_columns);
  known.append_range(gpu_columns);
  // nvidia-smi is stopped by a signal, which may cut its last line short.
  const CsvFile table(name, text.substr(0, text.find_last_of("\r\n") + 1), "timestamp", known);
  std::map<std::string, Series> by_gpu;
  for (const CsvFile::Row& row : table.rows()) {
    if (same_word(table.text(row, "timestamp"), "timestamp")) continue;
    const auto time = table.parse(row, "timestamp", time_of);
    const auto power = power_of(table, row);
    if (!time || !power) continue;
    std::string gpu;
    for (const std::string& column : gpu_columns) gpu += table.text(row, column);
    const std::string load = table.text(row, load_column);
    by_gpu[gpu].push_back({*time, *power, load == "0" || load == "0 %"});
  }
  if (by_gpu.empty()) throw InputError(name, "has no reading of power");
  for (auto& [gpu, series] : by_gpu) std::ranges::stable_sort(series, {}, &Sample::time);
  if (by_gpu.contains("")) check_is_one_gpu(name, by_gpu.at(""));
  return by_gpu;
}

/// The sum of the GPUs' means; none unless the log covers all of that time.
std::optional<Watts> mean_power(const std::map<std::string, Series>& log, Seconds from, Seconds to) {
  Joules energy;
  for (const auto& [gpu, series] : log) {
    if (from < series.front().time || to > series.back().time) return std::nullopt;
    // A reading stands for the time since the one before.
    for (auto next = std::ranges::upper_bound(series, from, {}, &Sample::time);
         next != series.end() && (next - 1)->time < to; ++next) {
      if (next->time - (next - 1)->time > longest_gap) return std::nullopt;
      energy += next->power * (std::min(to, next->time) - std::max(from, (next - 1)->time));
    }
  }
  return energy / (to - from);
}

Watts lowest_of(const Series& series) { return std::ranges::min(series, {}, &Sample::power).power; }

/// When a GPU may not be idle, in order. It is if it is at its lowest power, and that is known to be idle or is near a
/// level from which some GPU rises to work.
std::vector<std::pair<Seconds, Seconds>> busy_times(const std::map<std::string, Series>& log) {
  Watts most_idle(-1);
  for (const Series& series : log | std::views::values) {
    const Watts near = lowest_of(series) * 1.3;
    if (std::ranges::max(series, {}, &Sample::power).power > near) most_idle = std::max(most_idle, near);
  }
  std::vector<std::pair<Seconds, Seconds>> times;
  for (const Series& series : log | std::views::values) {
    const Watts lowest = lowest_of(series);
    const bool works = lowest <= most_idle;
    times.emplace_back(Seconds(), series.front().time);
    for (const auto& [before, each] : series | std::views::pairwise) {
      const bool is_idle = each.power <= lowest * 1.1 + Watts(1) && (works || each.is_known_idle);
      if (!is_idle || each.time - before.time > longest_gap) times.emplace_back(before.time, each.time);
    }
    times.emplace_back(series.back().time, never);
  }
  std::ranges::sort(times);
  return times;
}

/// The longest stretch in which all GPUs are idle.
std::optional<MeasuredRun> idle_stretch(const std::string& name, const std::map<std::string, Series>& log) {
  Seconds from;
  Seconds to;
  for (Seconds quiet_since; const auto& [start, end] : busy_times(log)) {
    if (start - quiet_since > to - from) std::tie(from, to) = std::pair(quiet_since, start);
    quiet_since = std::max(quiet_since, end);
  }
  const auto power = to >= from + lag ? mean_power(log, from, to) : std::nullopt;
  if (!power) return std::nullopt;
  MeasuredRun run;
  run.place = name;
  run.activity = Activity::idle;
  run.name = run.configuration.problem.kernel = to_text(Activity::idle);
  run.time = run.window = to - from;
  run.energies.gpu = *power * run.window;
  run.metered_gpus = static_cast<int>(log.size());
  return run;
}

}  // namespace

bool is_nvidia_smi_log(std::string_view text) { return boost::icontains(text.substr(0, 4096), "power.draw"); }

void add_nvidia_smi_log(const std::string& name, std::string_view text, std::vector<MeasuredRun>& runs,
                        const Remark& remark) {
  const std::map<std::string, Series> log = read_series(name, text);
  const auto gpus = static_cast<int>(log.size());
  int covered = 0;
  for (MeasuredRun& run : runs) {
    if (!run.start || run.energies.gpu || run.window < shortest_run || run.activity >= Activity::counted) continue;
    const auto power = mean_power(log, *run.start + lag, *run.start + run.window);
    if (!power) continue;
    run.energies.gpu = *power * run.window;
    run.metered_gpus = gpus;
    ++covered;
  }
  const std::string opening = to_text(Instant{log.begin()->second.front().time}, cctz::local_time_zone(), "%F %T %Z");
  const std::optional<MeasuredRun> idle = idle_stretch(name, log);
  if (covered == 0 && !idle) {
    throw InputError(name,
                     fmt::format("neither shows idle GPUs nor covers a run of 3 s or more. Readings must be at most 5 "
                                 "s apart, runs need start_s, and the log is read as starting at {} (TZ sets the zone)",
                                 opening));
  }
  if (idle) runs.push_back(*idle);
  if (!remark) return;
  const std::string still = idle ? fmt::format(", and shows {:.1f} s of idle at {:.1f} W a GPU", idle->window.value,
                                               (idle->energies.gpu.value_or(Joules()) / idle->window).value / gpus)
                                 : "";
  remark(fmt::format("{}: {} from {}; it covers {}{}", printable(name), counted(gpus, "GPU"), opening,
                     counted(covered, "run"), still));
}

}  // namespace joulecast
