// A table of metrics has a column for each measured thread, which is taken to be a busy core. A socket's energy and
// traffic show in one of its columns and are 0 in the others. Sockets without a measured thread do not show at all.
#include <fmt/core.h>

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/split.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <filesystem>
#include <map>
#include <numeric>

#include "calib/fit/measurement_files.hpp"
#include "sim/io/input_error.hpp"
#include "sim/io/values.hpp"

namespace joulecast {
namespace {

class MetricTable {
 public:
  MetricTable(std::string place, std::size_t threads) : place_(std::move(place)), threads_(threads) {}

  void add(const std::string& place, const std::vector<std::string>& cells) { rows_[cells.front()] = {place, cells}; }

  /// None if the table's group does not count energy, flops and traffic together.
  [[nodiscard]] std::optional<MeasuredRun> run() const {
    const bool is_single = rows_.contains("sp [mflop/s]");
    const std::vector<double> times = row("runtime (rdtsc) [s]");
    const std::vector<double> package = row("energy [j]");
    const std::vector<double> rates = row(is_single ? "sp [mflop/s]" : "dp [mflop/s]");
    const std::vector<double> traffic = row("memory data volume [gbytes]");
    if (times.empty() || package.empty() || rates.empty() || traffic.empty()) return std::nullopt;

    MeasuredRun run;
    run.place = place_;
    run.activity = Activity::counted;
    run.meter = "likwid";
    run.time = run.window = Seconds(std::ranges::max(times));
    run.flops = Flops(1e6 * std::inner_product(rates.begin(), rates.end(), times.begin(), 0.0));
    run.dram_bytes = Bytes(1e9 * sum(traffic));
    run.energies.package = Joules(sum(package));
    run.energies.dram = Joules(sum(row("energy dram [j]")));
    // Power depends on the count of sockets, and not on how they pair up in nodes.
    run.nodes = std::max(1, static_cast<int>(std::ranges::count_if(package, [](double each) { return each != 0; })));
    Configuration& asked = run.configuration;
    asked.problem.kernel = "likwid";
    asked.problem.precision = is_single ? Precision::single_precision : Precision::double_precision;
    asked.ranks = static_cast<int>(threads_);
    asked.placement = {(asked.ranks - 1) / run.nodes + 1};
    if (const double clocks = sum(row("clock [mhz]")); clocks > 0)
      asked.throttle.frequency = Hertz(1e6 * clocks / asked.ranks);
    return run;
  }

 private:
  struct Row {
    std::string place;
    std::vector<std::string> cells;
  };

  static double sum(const std::vector<double>& values) { return std::reduce(values.begin(), values.end()); }

  /// Empty if there is no such row.
  [[nodiscard]] std::vector<double> row(const std::string& metric) const {
    const auto found = rows_.find(metric);
    if (found == rows_.end()) return {};
    const auto& [place, cells] = found->second;
    if (cells.size() != threads_ + 1) {
      throw InputError(place, fmt::format("the row has {} values for {} threads", cells.size() - 1, threads_));
    }
    std::vector<double> values;
    for (const std::string& cell : std::span(cells).subspan(1)) {
      const bool is_blank = cell == "-" || cell == "nan";
      values.push_back(is_blank ? 0
                                : located(place, [&] { return parse_quantity(cell, Dimension::ratio, -1e18, 1e18); }));
    }
    return values;
  }

  std::string place_;
  std::size_t threads_;
  std::map<std::string, Row> rows_;
};

/// In lower case, without the empty ones at the ends.
std::vector<std::string> cells_of(std::string line) {
  boost::to_lower(line);
  const char separator = line.contains('|') ? '|' : ',';
  boost::trim_if(line, [&](char c) { return c == separator || c == ' ' || c == '\t'; });
  std::vector<std::string> cells;
  boost::split(cells, line, [&](char c) { return c == separator; });
  for (std::string& cell : cells) boost::trim(cell);
  return cells;
}

}  // namespace

std::vector<MeasuredRun> parse_likwid(const std::string& name, std::string_view text) {
  std::vector<MetricTable> tables;
  bool in_table = false;
  for (int number = 0; const std::string& line : lines_of(text)) {
    const std::string place = fmt::format("{}:{}", name, ++number);
    const std::vector<std::string> cells = cells_of(line);
    if (cells.size() < 2) continue;
    if (cells.front() == "metric" || cells.front() == "event") {
      in_table = cells.front() == "metric" && cells[1] != "sum";
      if (in_table && cells.size() > max_ranks)
        throw InputError(place, fmt::format("over the limit of {} threads", max_ranks));
      if (in_table) tables.emplace_back(place, cells.size() - 1);
    } else if (in_table) {
      tables.back().add(place, cells);
    }
  }
  std::vector<MeasuredRun> runs;
  for (const MetricTable& table : tables) {
    if (const auto run = table.run()) runs.push_back(*run);
  }
  if (runs.empty())
    throw InputError(name, "no table has energy, flops and memory traffic together; measure with -g MEM_DP");
  return runs;
}

}  // namespace joulecast
