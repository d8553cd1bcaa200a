#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "tests/bench/benchmarks.hpp"
#include "tests/support/programs.hpp"

namespace joulecast::testing {
namespace {

const std::string caps = "power_cap: 70 W..135 W step 5 W\n";
constexpr std::size_t cap_count = 14;

Output timed(const Sandbox& sandbox, const char* title, const std::string& scenario, const char* options = "") {
  sandbox.write("timed.yaml", scenario);
  Output output = sandbox.run(fmt::format("joulecast simulate timed.yaml --format json {}", options));
  if (output.status != 0) throw std::runtime_error(output.err);
  const Json rows = output.json();
  fmt::print("{:<26} {:>4} of {:>4} rows simulated {:7.1f} s CPU {:6.1f} s elapsed {:5.0f} MB in the largest process\n",
             title, std::ranges::count_if(rows, [](const Json& row) { return row["status"] == "ok"; }), rows.size(),
             output.cpu_seconds, output.wall_seconds, output.peak_bytes / 1e6);
  return output;
}

/// One cap of each of the 72 runs, in turn.
void compare_with_single_rows(const Sandbox& sandbox, const Json& rows) {
  std::vector<const Json*> chosen;
  std::string files;
  for (std::size_t run = 0; run < rows.size() / cap_count; ++run) {
    const Json& row = *chosen.emplace_back(&rows[run * cap_count + run % cap_count]);
    files += fmt::format(" {}.yaml", run);
    sandbox.write(fmt::format("{}.yaml", run),
                  fmt::format("platform: marconi-a3\nkernel: {}\nn: {}\nranks: {}\nplacement: {}\npower_cap: {} W\n",
                              row["kernel"].dump(), row["n"].dump(), row["ranks"].dump(), row["placement"].dump(),
                              row["power_cap_w"].dump()));
  }
  const Output output =
      sandbox.run("echo" + files + " | xargs -n 1 -P $(nproc) sh -c 'joulecast simulate $0 --format json >$0.json'");
  double worst = 0;
  for (std::size_t run = 0; run < chosen.size(); ++run) {
    const Json alone = Json::parse(sandbox.read(fmt::format("{}.yaml.json", run)))[0];
    for (const char* column : {"time_s", "energy_j"}) {
      worst = std::max(worst, std::abs(alone[column].get<double>() / (*chosen[run])[column].get<double>() - 1));
    }
  }
  fmt::print("{} of those rows, each by itself: {:.1f} s CPU, and at most {:.3g} % apart in time or energy\n",
             chosen.size(), output.cpu_seconds, 100 * worst);
}

}  // namespace

void bench_caps() {
  fmt::print("\n== The campaign under 14 caps (several minutes)\n");
  const Sandbox sandbox;
  const std::string campaign = read_file(JOULECAST_SOURCE "/scenarios/marconi-solvers.yaml");
  const double alone = timed(sandbox, "the campaign", campaign).cpu_seconds;
  const Output all = timed(sandbox, "times 14 caps", campaign + caps);
  const Output best = timed(sandbox, "the same with --best", campaign + caps, "--best");
  const auto marks = [](const Output& output) {
    std::vector<bool> leaders;
    for (const Json& row : output.json()) leaders.insert(leaders.end(), {row["recommended"] == 1, row["tied"] == 1});
    return leaders;
  };
  fmt::print("that is {:.2f} and {:.2f} times the campaign; --best names {} best rows and ties\n",
             all.cpu_seconds / alone, best.cpu_seconds / alone, marks(all) == marks(best) ? "the same" : "OTHER");
  compare_with_single_rows(sandbox, all.json());
  timed(sandbox, "power-caps.yaml", read_file(JOULECAST_SOURCE "/scenarios/power-caps.yaml"));
  for (const char* kernel : {"ime", "pdgesv", "pdgemm"}) {
    timed(sandbox, fmt::format("{} on 10,000 ranks", kernel).c_str(),
          fmt::format("platform: marconi-a3\nkernel: {}\nn: 300000\nranks: 10000\n{}", kernel, caps));
  }
}

}  // namespace joulecast::testing
