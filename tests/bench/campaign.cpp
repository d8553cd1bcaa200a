#include <fmt/core.h>

#include <boost/algorithm/string/replace.hpp>
#include <stdexcept>

#include "tests/bench/benchmarks.hpp"
#include "tests/support/programs.hpp"

namespace joulecast::testing {
namespace {

/// The CPU seconds of one bare level, at the campaign's second size. It is timed over few levels, which favours plain
/// SMPI: in a long run, ranks that run ahead make each level dearer.
double bare_level(const Sandbox& sandbox, int ranks) {
  const Output output = sandbox.run(fmt::format(
      "joulecast export marconi-a3 --ranks {0} -o smpi >/dev/null && smpirun -np {0} -platform smpi/platform.xml "
      "-hostfile smpi/hostfile -no-privatize --log=root.thres:warning --cfg=smpi/simulate-computation:no '{1}' 17280 "
      "24",
      ranks, BARE_LEVEL));
  if (output.status != 0) throw std::runtime_error(output.err);
  return std::stod(output.out);
}

Output simulate_file(const Sandbox& sandbox, const std::string& file) {
  Output output = sandbox.run(fmt::format("joulecast simulate '{}' --format json", file));
  for (const Json& row : output.json()) {
    if (row["status"] != "ok") throw std::runtime_error(row.dump());
  }
  fmt::print("{:<22} {:>3} runs {:8.1f} s CPU {:7.1f} s elapsed {:6.0f} MB in the largest worker\n",
             std::filesystem::path(file).filename().string(), output.json().size(), output.cpu_seconds,
             output.wall_seconds, output.peak_bytes / 1e6);
  return output;
}

}  // namespace

void bench_campaign() {
  fmt::print("\n== Speed\n");
  const Sandbox sandbox;
  // Three placements of four sizes, each with as many levels as its order.
  constexpr double levels = 3 * (8640 + 17280 + 25920 + 34560);
  double plain_ime = 0;
  for (const int ranks : {144, 576, 1296}) {
    const double level = bare_level(sandbox, ranks);
    fmt::print("one bare SMPI level on {:>4} ranks: {:.1f} ms\n", ranks, 1e3 * level);
    plain_ime += levels * level;
  }
  fmt::print("plain SMPI needs {:.0f} s CPU for the 36 IMe runs alone\n", plain_ime);
  const std::string campaign = JOULECAST_SOURCE "/scenarios/marconi-solvers.yaml";
  sandbox.write("ime-half.yaml", boost::replace_first_copy(read_file(campaign), "[ime, pdgesv]", "ime"));
  const double half = simulate_file(sandbox, "ime-half.yaml").cpu_seconds;
  const double whole = simulate_file(sandbox, campaign).cpu_seconds;
  fmt::print("that is {:.0f} times the same 36 runs here, and {:.0f} times all 72\n", plain_ime / half,
             plain_ime / whole);
  simulate_file(sandbox, JOULECAST_SOURCE "/scenarios/quickstart.yaml");
  for (const char* kernel : {"ime", "pdgesv", "pdgemm"}) {
    const std::string file = fmt::format("{}-10000.yaml", kernel);
    sandbox.write(file, fmt::format("platform: marconi-a3\nkernel: {}\nn: 300000\nranks: 10000\n", kernel));
    simulate_file(sandbox, file);
  }
}

}  // namespace joulecast::testing
