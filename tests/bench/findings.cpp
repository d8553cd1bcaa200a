// The findings of Montebugnoli and Ciampolini as ratios: in the CRESCO6 runs, and predicted for the paper's campaign.
#include <fmt/core.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <map>

#include "sim/io/csv_file.hpp"
#include "sim/io/runs_file.hpp"
#include "sim/io/values.hpp"
#include "tests/bench/benchmarks.hpp"
#include "tests/support/programs.hpp"

namespace joulecast::testing {
namespace {

struct Figures {
  double time;
  double energy;
  double power;
  double dram_power;
};

/// Kernel, placement, and then what must be the same in two runs that are compared: precision, n and ranks.
using Key = std::tuple<std::string, std::string, std::string>;
using Table = std::map<Key, Figures>;

void print_spread(const std::string& title, std::vector<double> ratios) {
  std::ranges::sort(ratios);
  if (ratios.empty()) return;
  fmt::print("  {:<44} {:5.2f} ({:.2f} to {:.2f}, {} of them)\n", title, ratios[ratios.size() / 2], ratios.front(),
             ratios.back(), ratios.size());
}

void compare_placements(const Table& table, const std::string& over, const std::string& under) {
  for (const std::string kernel : {"ime", "pdgesv"}) {
    std::vector<double> ratios;
    for (const auto& [key, figures] : table) {
      const auto other = table.find({kernel, under, std::get<2>(key)});
      if (std::get<0>(key) == kernel && std::get<1>(key) == over && other != table.end())
        ratios.push_back(figures.energy / other->second.energy);
    }
    print_spread(fmt::format("energy of {}, {} over {}", kernel, over, under), ratios);
  }
}

void compare_solvers(const Table& table) {
  for (const auto& [figure, name] : {std::pair(&Figures::time, "time"),
                                     {&Figures::energy, "energy"},
                                     {&Figures::power, "power"},
                                     {&Figures::dram_power, "DRAM power"}}) {
    std::vector<double> ratios;
    for (const auto& [key, figures] : table) {
      const auto other = table.find({"pdgesv", std::get<1>(key), std::get<2>(key)});
      if (std::get<0>(key) == "ime" && other != table.end()) ratios.push_back(figures.*figure / other->second.*figure);
    }
    print_spread(fmt::format("{}, ime over pdgesv", name), ratios);
  }
}

/// The first node's sockets are full, and with 64 or 100 ranks the last node has an empty one.
void measured_empty_sockets(const std::vector<MeasuredRun>& runs) {
  const std::vector<std::string> columns = {"run", "package0_j", "package1_j"};
  const CsvFile sockets("sockets", read_file(JOULECAST_DATA "/cresco6/fit-per-socket.csv"), "run", columns);
  std::map<std::string, std::vector<double>> packages;
  for (const CsvFile::Row& row : sockets.rows()) {
    for (const char* column : {"package0_j", "package1_j"}) {
      packages[sockets.text(row, "run")].push_back(sockets.number(row, column, 0, 1e12).value_or(0));
    }
  }
  std::vector<double> ratios;
  for (const MeasuredRun& run : runs) {
    if (run.configuration.ranks > 100 || run.configuration.placement != Placement{24, 24}) continue;
    const auto [least, most] = std::ranges::minmax(packages.at(run.name));
    ratios.push_back(least / most);
  }
  print_spread("package energy, empty socket over full", ratios);
}

void measured() {
  fmt::print("CRESCO6, fit.csv, fastest repeats of 10 s or more\n");
  std::vector<MeasuredRun> runs = parse_runs("fit.csv", read_file(JOULECAST_DATA "/cresco6/fit.csv"));
  std::erase_if(runs, [](const MeasuredRun& run) { return run.time < Seconds(10); });
  std::ranges::sort(runs, {}, &MeasuredRun::time);
  Table table;
  for (const MeasuredRun& run : runs) {
    const Problem& problem = run.configuration.problem;
    const Joules dram = run.energies.dram.value_or(Joules());
    const Joules energy = run.energies.package.value_or(Joules()) + dram;
    table.try_emplace({problem.kernel, run.configuration.placement == Placement{24, 24} ? "24+24" : "evenly spread",
                       fmt::format("{} {} {}", to_text(problem.precision), problem.n, run.configuration.ranks)},
                      Figures{run.time.value, energy.value, (energy / run.window).value, (dram / run.window).value});
  }
  compare_placements(table, "24+24", "evenly spread");
  measured_empty_sockets(runs);
  compare_solvers(table);
}

void predicted(const std::string& platform) {
  fmt::print("Predicted on {}\n", platform);
  const Sandbox sandbox;
  Table table;
  for (const Json& row : sandbox.simulate(boost::replace_first_copy(
           read_file(JOULECAST_SOURCE "/scenarios/marconi-solvers.yaml"), "marconi-a3", platform))) {
    const double time = row["time_s"];
    table[{row["kernel"], row["placement"], row["n"].dump() + " " + row["ranks"].dump()}] = {
        time, row["energy_j"], row["mean_power_w"], row["dram_j"].get<double>() / time};
  }
  compare_placements(table, "24+24", "24+0");
  compare_placements(table, "24+24", "12+12");
  compare_placements(table, "24+0", "12+12");
  const std::vector<std::string> columns = {"placement", "node", "socket", "package_j"};
  const CsvFile sockets("sockets", sandbox.read("results/study/sockets.csv"), "socket", columns);
  std::vector<double> ratios;
  for (double full = 0; const CsvFile::Row& row : sockets.rows()) {
    if (sockets.text(row, "placement") != "24+0" || sockets.text(row, "node") != "0") continue;
    const double package = sockets.number(row, "package_j", 0, 1e12).value_or(0);
    if (sockets.text(row, "socket") == "1") ratios.push_back(package / full);
    full = package;
  }
  print_spread("package energy, empty socket over full", ratios);
  compare_solvers(table);
}

}  // namespace

void bench_findings() {
  fmt::print("\n== The paper's findings: the median of each ratio, and its range\n");
  measured();
  predicted("cresco6");
  predicted("marconi-a3");
}

}  // namespace joulecast::testing
