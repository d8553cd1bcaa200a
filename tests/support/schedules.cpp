#include "tests/support/schedules.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <random>
#include <vector>

#include "sim/io/csv_rows.hpp"

namespace joulecast::testing {

std::string swf_row(long number, double submit, double run, int processors, double requested, double wait) {
  return fmt::format("{0} {1} {2} {3} {4} -1 -1 {4} {5} -1 1 1 1 -1 -1 -1 -1 -1\n", number, submit, wait, run,
                     processors, requested);
}

std::string random_swf(unsigned seed, int jobs, int nodes, double load) {
  struct Made {
    int nodes;
    double run;
  };
  std::mt19937 random(seed);
  const auto uniform = [&] { return std::generate_canonical<double, 53>(random); };
  std::vector<Made> all(jobs);
  double work = 0;
  for (Made& job : all) {
    const int widest = uniform() < 0.1 ? nodes : std::min(nodes, 48);
    job = {static_cast<int>(std::lround(std::pow(widest, uniform()))), std::round(10 * std::pow(1500, uniform()))};
    work += job.nodes * job.run;
  }
  std::string text = fmt::format("; MaxNodes: {0}\n; MaxProcs: {0}\n", nodes);
  double now = 0;
  for (long number = 1; const Made& job : all) {
    now -= std::log(1 - uniform()) * work / (load * nodes * jobs);
    text +=
        swf_row(number++, std::floor(now), job.run, job.nodes, 300 * std::ceil(job.run * (1 + 3 * uniform()) / 300));
  }
  return text;
}

std::string kth_scenario() {
  return fmt::format(
      "platform: marconi-a3\nnodes: 100\njobs: {0}/jobs/KTH-SP2.swf\nstart: 2024-01-01\nmax_delay: 24 h\njob_power: "
      "330 W\n"
      "idle_power: 130 W\ncarbon: {0}/grid/IT_2024_hourly.csv\nprice: {{file: {0}/grid/smard_2024_hourly.csv, column: "
      "Italien}}\n",
      JOULECAST_DATA);
}

Json read_table(const std::string& text) {
  const std::vector<CsvRow> rows = split_rows(text, ',', text.size());
  Json table = Json::array();
  for (const CsvRow& row : std::span(rows).subspan(1)) {
    Json& object = table.emplace_back();
    for (std::size_t column = 0; column < rows.front().cells.size(); ++column) {
      const std::string& cell = row.cells.at(column);
      char* end = nullptr;
      const double value = std::strtod(cell.c_str(), &end);
      object[rows.front().cells[column]] = !cell.empty() && *end == 0 ? Json(value) : Json(cell);
    }
  }
  return table;
}

}  // namespace joulecast::testing
