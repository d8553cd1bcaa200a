#include "tests/support/users_programs.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "tests/bench/benchmarks.hpp"
#include "tests/support/cap_response.hpp"

namespace joulecast::testing {
namespace {

constexpr int repeats = 3;

void build_solver(const Sandbox& sandbox) {
  build_program(sandbox, "mpicc", "../../docs/examples/solve.c", "solve", "-O2 -lscalapack-openmpi");
}

/// Runs the two in turn, and returns the median of each one's figure.
template <class Figure>
std::pair<double, double> in_turn(const Sandbox& sandbox, const std::string& one, const std::string& other,
                                  const Figure& figure) {
  std::vector<double> ones;
  std::vector<double> others;
  for (int i = 0; i < repeats; ++i) {
    ones.push_back(figure(sandbox.must_run(one)));
    others.push_back(figure(sandbox.must_run(other)));
  }
  return {median(ones), median(others)};
}

void print_error(const std::string& what, std::pair<double, double> times) {
  const auto [real, predicted] = times;
  fmt::print("{:<28} {:7.3f} s real, {:7.3f} s predicted, {:+.1f} %\n", what, real, predicted,
             100 * (predicted / real - 1));
}

}  // namespace

void bench_program_speed() {
  fmt::print("\n== joulecast run against plain SMPI, in CPU seconds\n");
  const Sandbox sandbox;
  build_program(sandbox, "mpicc", "exchange.c", "plain");
  build_program(sandbox, "smpicc", "exchange.c", "for-smpi");
  for (const auto& [ranks, arguments] : {std::pair(2, "ping-pong 400000 8"),
                                         {96, "halo 1000 8000"},
                                         {576, "halo 60 100000"},
                                         {96, "bcast 3000 800"},
                                         {96, "allreduce 1000 8"},
                                         {24, "alltoall 200 4000"}}) {
    const std::string exported =
        sandbox.must_run(fmt::format("joulecast export marconi-a3 --ranks {} -o smpi", ranks)).out;
    // As it comes, but with the algorithms of a real MPI: its own send a fraction of the messages.
    const std::string smpirun = exported.substr(0, exported.find(" -no-privatize")) +
                                " --cfg=smpi/coll-selector:ompi --cfg=smpi/host-speed:1Gf";
    const auto cpu = [](const Output& output) { return output.cpu_seconds; };
    const auto [plain, own] =
        in_turn(sandbox, fmt::format("{} ./for-smpi {}", smpirun, arguments),
                fmt::format("joulecast run --platform marconi-a3 --ranks {} -- ./plain {}", ranks, arguments), cpu);
    fmt::print("{:>4} ranks, {:<20} SMPI {:5.2f}, joulecast {:5.2f}, ratio {:.2f}\n", ranks, arguments, plain, own,
               own / plain);
  }
  build_solver(sandbox);
  for (const auto& [ranks, n] : {std::pair(576, 1), {576, 1000}, {2304, 1}}) {
    const Output output =
        sandbox.must_run(fmt::format("joulecast run --platform marconi-a3 --ranks {} -- ./solve {}", ranks, n));
    fmt::print("PDGESV of order {} on {} ranks: {:.2f} s, {:.0f} MB resident\n", n, ranks, output.wall_seconds,
               output.peak_bytes / 1e6);
  }
}

void bench_program_accuracy() {
  fmt::print("\n== joulecast run against mpirun on 2 ranks, after a quick calibration\n");
  const Sandbox sandbox;
  sandbox.must_run("joulecast calibrate --quick --no-gpu -o here.yaml");
  const std::string real = "OPENBLAS_NUM_THREADS=1 mpirun -np 2 ";
  const std::string simulated = "joulecast run --platform here.yaml --ranks 2 -- ";
  build_solver(sandbox);
  for (const int n : {1500, 5000}) {
    const std::string command = fmt::format("./solve {}", n);
    const auto printed = [](const Output& output) { return std::stod(output.out.substr(output.out.find(" in ") + 4)); };
    print_error(fmt::format("PDGESV, n = {}", n), in_turn(sandbox, real + command, simulated + command, printed));
  }
  write_hpcc_input(sandbox, 3000, 1, 2);
  const std::array names = {"HPL_time", "PTRANS_time", "MPIRandomAccess_time"};
  std::array<std::array<std::vector<double>, 2>, names.size()> times;
  for (int turn = 0; turn < 2 * repeats; ++turn) {
    sandbox.must_run((turn % 2 == 0 ? real : simulated) + "hpcc");
    for (std::size_t i = 0; i < names.size(); ++i) times[i][turn % 2].push_back(hpcc_figure(sandbox, names[i]));
  }
  for (std::size_t i = 0; i < names.size(); ++i)
    print_error(fmt::format("hpcc's {}", names[i]), {median(times[i][0]), median(times[i][1])});
}

}  // namespace joulecast::testing
