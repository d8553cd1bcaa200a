#include "tests/support/cap_response.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <sstream>

#include "sim/io/runs_file.hpp"

namespace joulecast::testing {
namespace {

double setting_of(const MeasuredRun& run) {
  const Throttle& throttle = run.configuration.throttle;
  return throttle.power_cap ? throttle.power_cap->value : throttle.frequency.value_or(Hertz(1e12)).value;
}

/// Writes fit.csv, and check.csv with the other settings and the two ends, from which validate takes a program's work.
void split(const Sandbox& sandbox, const std::string& table) {
  const std::vector<MeasuredRun> runs = parse_runs("runs", table);
  std::map<Configuration, std::set<double>> settings;
  for (const MeasuredRun& run : runs) settings[run.configuration.unthrottled()].insert(setting_of(run));
  std::istringstream lines(table);
  std::string line;
  std::getline(lines, line);
  std::string fit = line + '\n';
  std::string check = fit;
  for (const MeasuredRun& run : runs) {
    std::getline(lines, line);
    const std::set<double>& all = settings.at(run.configuration.unthrottled());
    const auto position = std::distance(all.begin(), all.find(setting_of(run)));
    const bool is_end = position == 0 || position + 1 == std::ssize(all);
    if (is_end || position % 3 == 0) fit += line + '\n';
    if (run.activity == Activity::program && (is_end || position % 3 != 0)) check += line + '\n';
  }
  sandbox.write("fit.csv", fit);
  sandbox.write("check.csv", check);
}

/// Both tables of caps are of nodes with two sockets.
bool cap_binds(const MeasuredRun& run) {
  const auto& cap = run.configuration.throttle.power_cap;
  return cap && run.energies.package.value_or(Joules()) / run.time > *cap * (0.97 * 2 * run.nodes);
}

}  // namespace

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return (values.at(values.size() / 2) + values.at((values.size() - 1) / 2)) / 2;
}

std::vector<CapResponse> check_cap_response(const Sandbox& sandbox) {
  std::vector<CapResponse> all;
  for (const auto& [files, base] : {std::pair("power-caps/nas.csv", "generic"),
                                    {"power-caps/ep-and-triad.csv", "generic"},
                                    {"dvfs/taurus-*.csv", JOULECAST_SOURCE "/platforms/specs/taurus.yaml"},
                                    {"dvfs/hpl.csv", "generic"}}) {
    split(sandbox,
          sandbox.run(fmt::format("'{}/scripts/cap-runs' '{}'/{}", JOULECAST_SOURCE, JOULECAST_DATA, files)).out);
    const Json compared =
        sandbox
            .run(fmt::format("joulecast calibrate --from fit.csv --base '{}' -o fitted.yaml --force >&2 && "
                             "joulecast validate fitted.yaml check.csv --format json",
                             base))
            .json();
    std::map<std::string, CapResponse> programs;
    const std::vector<MeasuredRun> checked = parse_runs("check.csv", sandbox.read("check.csv"));
    for (const Json& run : compared["runs"]) {
      const auto measured = std::ranges::find(checked, run["run"].get<std::string>(), &MeasuredRun::name);
      CapResponse& errors = programs.try_emplace(run["kernel"], CapResponse{files, run["kernel"]}).first->second;
      errors.time.push_back(std::abs(run["time_error"].get<double>()));
      for (const MeasuredRun& other : std::span(checked.begin(), measured)) {
        if (other.configuration == measured->configuration)
          errors.repeats.push_back(std::abs(other.time / measured->time - 1));
      }
      if (!cap_binds(*measured)) errors.power.push_back(std::abs(run["power_error"].get<double>()));
    }
    for (const auto& [name, errors] : programs) all.push_back(errors);
  }
  return all;
}

}  // namespace joulecast::testing
