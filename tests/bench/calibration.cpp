#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "tests/bench/benchmarks.hpp"
#include "tests/support/cap_response.hpp"
#include "tests/support/fake_nodes.hpp"

namespace joulecast::testing {
namespace {

std::string summary_of(const Output& validation) {
  return validation.out.substr(validation.out.rfind("\nerror of") + 1);
}

void cresco6(const Sandbox& sandbox) {
  const Output fit =
      sandbox.must_run("joulecast calibrate --from '" JOULECAST_DATA "/cresco6/fit.csv' --base '" JOULECAST_SOURCE
                       "/platforms/specs/cresco6.yaml' -o fitted.yaml");
  fmt::print("CRESCO6: the fit took {:.0f} s, {:.0f} s CPU. On check.csv:\n{}", fit.wall_seconds, fit.cpu_seconds,
             summary_of(sandbox.must_run("joulecast validate fitted.yaml '" JOULECAST_DATA
                                         "/cresco6/check.csv' --fastest --min-time 15s")));
}

void icelake(const Sandbox& sandbox) {
  fmt::print(
      "\nIce Lake: median error of power, in %, for each code left out of the fit\n{}",
      sandbox.must_run("'" JOULECAST_SOURCE "/scripts/spechpc-runs' '" JOULECAST_DATA "/icelake/spechpc.csv' >all.csv")
          .err);
  std::vector<double> all;
  for (const char* code : {"clvleaf", "hpgmgfv", "lbm", "pot3d", "soma", "sph_exa", "sweep", "tealeaf", "weather"}) {
    const Json result =
        sandbox
            .must_run(fmt::format("set -e; grep -v ,{0}, all.csv >others.csv; grep -E '^run|,{0},' all.csv >one.csv\n"
                                  "joulecast calibrate --from others.csv --base '{1}/platforms/specs/icelake.yaml' "
                                  "-o others.yaml --force >&2\njoulecast validate others.yaml one.csv --format json",
                                  code, JOULECAST_SOURCE))
            .json();
    for (const Json& run : result["runs"]) all.push_back(std::abs(run["power_error"].get<double>()));
    fmt::print("{:<8} {:.1f}\n", code, 100 * result["summary"][0]["median_error"].get<double>());
  }
  fmt::print("all {} runs: {:.1f}\n", all.size(), 100 * median(all));
}

}  // namespace

void bench_validation() {
  fmt::print("\n== Fits to other people's measurements\n");
  const Sandbox sandbox;
  cresco6(sandbox);
  icelake(sandbox);
}

void bench_cap_response() {
  fmt::print("\n== Measured caps and clocks that were not fitted: runs, median and worst error in %\n");
  fmt::print("{:<28} {:<18} {:<17} {:<17} {}\n", "data", "program", "time", "power, cap idle", "time between repeats");
  const auto figures = [](const std::vector<double>& errors) -> std::string {
    if (errors.empty()) return "  0";
    return fmt::format("{:>3} {:>5.1f} {:>5.1f}", errors.size(), 100 * median(errors), 100 * std::ranges::max(errors));
  };
  std::vector<CapResponse> all = check_cap_response(Sandbox());
  CapResponse total{"all", ""};
  for (const CapResponse& each : all) {
    total.time.append_range(each.time);
    total.power.append_range(each.power);
  }
  all.push_back(total);
  for (const CapResponse& each : all) {
    fmt::print("{:<28} {:<18} {:<17} {:<17} {}\n", each.data, each.program, figures(each.time), figures(each.power),
               figures(each.repeats));
  }
}

void bench_calibration() {
  fmt::print("\n== calibrate --quick on this machine, then real runs at other sizes, three times each\n");
  const Sandbox sandbox;
  fmt::print("the calibration took {:.0f} s\n",
             sandbox.must_run("joulecast calibrate --quick -o here.yaml").wall_seconds);
  for (int repeat = 0; repeat < 3; ++repeat) {
    for (const auto& [kernel, ranks, orders] : {std::tuple("ime", 1, std::array{1100, 1900, 3100}),
                                                {"pdgesv", 1, {1700, 3100, 6100}},
                                                {"pdgesv", 2, {2100, 3900, 7500}},
                                                {"pdgemm", 1, {1500, 2300, 4300}},
                                                {"pdgemm", 2, {1900, 2900, 5300}},
                                                {"spmv --iterations 100", 1, {55, 100, 180}},
                                                {"spmv --iterations 100 --stencil 27", 2, {45, 75, 130}},
                                                {"cg --iterations 100 --stencil 27", 1, {40, 70, 120}},
                                                {"cg --iterations 100", 2, {60, 110, 170}},
                                                {"pcg", 2, {50, 90, 140}}}) {
      for (const int n : orders)
        sandbox.must_run(fmt::format("mpirun -np {} joulecast-kernel {} --n {} --runs real.csv", ranks, kernel, n));
    }
  }
  fmt::print("{}", summary_of(sandbox.must_run("joulecast validate here.yaml real.csv")));
}

void bench_monitor() {
  fmt::print("\n== The monitor's overhead, on a made-up sysfs tree\n");
  const Sandbox sandbox;
  const RunningRapl rapl(sandbox, "sys", 100);
  sandbox.write("regions.c", R"(#include "calib/monitor/monitor.h"
    #include <stdio.h>
    #include <time.h>
    #include <unistd.h>
    int main() {
      MPI_Init(0, 0);
      joulecast_monitor* monitor = joulecast_monitor_open(MPI_COMM_WORLD);
      const double start = MPI_Wtime();
      for (int i = 0; i < 10000; ++i) joulecast_monitor_begin(monitor, "a"), joulecast_monitor_end(monitor, "a");
      const double region = (MPI_Wtime() - start) / 10000;
      const clock_t before = clock();
      sleep(10);
      int rank;
      MPI_Comm_rank(MPI_COMM_WORLD, &rank);
      if (rank == 1 && joulecast_monitor_meter(monitor)) printf("[%g, %g]", region, (clock() - before) / 10.0 / CLOCKS_PER_SEC);
      return MPI_Finalize();
    })");
  const Json cost = sandbox
                        .must_run("lib='" JOULECAST_BIN "/../lib'; mpicc -O2 -I'" JOULECAST_SOURCE
                                  R"(' regions.c -L"$lib" -Wl,-rpath,"$lib" -ljoulecast-monitor && )"
                                  "JOULECAST_SYSFS=sys mpirun -np 2 ./a.out")
                        .json();
  fmt::print("on 2 ranks a region costs {:.0f} us, and polling {:.3f} % of one core: {:.3f} % of a region of 0.1 s\n",
             1e6 * cost[0].get<double>(), 100 * cost[1].get<double>(),
             100 * (cost[0].get<double>() / 0.1 + cost[1].get<double>()));
}

}  // namespace joulecast::testing
