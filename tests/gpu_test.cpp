// GPUs in platforms, in simulation and in a fit. None of this needs a GPU or CUDA.
#include <fmt/format.h>

#include <boost/test/unit_test.hpp>
#include <cmath>

#include "calib/fit/measurement_files.hpp"
#include "sim/io/csv_file.hpp"
#include "sim/model/ledger.hpp"
#include "sim/model/parameters.hpp"
#include "tests/support/complaint.hpp"
#include "tests/support/paper_platform.hpp"

namespace joulecast::testing {
namespace {

using boost::test_tools::tolerance;

/// A product on 100^3 points has 6,940,000 entries, and moves 103.28 MB.
constexpr double product_time = 10e-6 + 2 * 103.28e6 / 1e12;
constexpr double product_energy = 2 * 103.28e6 * 100e-12 + 13.88e6 * 10e-12;

struct Fixture : PaperPlatform {
  Fixture() {
    write("gpus.yaml", R"(base: paper.yaml
gpu: {per_node: 4, memory: 10 GiB, bandwidth: 1 TB/s, rate: 10 Tflop/s, single_speedup: 2, sparse_traffic: 2, setup_passes: 50,
      launch_latency: 10 us, link_latency: 20 us, link_bandwidth: 10 GB/s, idle: 30 W, awake: 50 W,
      energy_per_flop: 10 pJ/flop, energy_per_byte: 100 pJ/B, tdp: 300 W}
)");
  }

  [[nodiscard]] Json on_gpus(const std::string& lines, const std::string& fidelity = "sampled") const {
    return simulate("platform: gpus.yaml\ndevice: gpu\n" + lines, fidelity);
  }

  /// Of GPUs 0 and 1, ten times a second from 2026-07-14 08:00 UTC: both at 40 W for 5 s, and then the first at 200 W.
  static std::string smi_log() {
    std::string text = "timestamp, index, name, power.draw [W]\n";
    for (int tenth = 0; tenth < 200; ++tenth) {
      for (const int gpu : {0, 1}) {
        text += fmt::format("2026/07/14 08:00:{:02}.{}0{}, {}, NVIDIA X, {}\n", tenth / 10, tenth % 10, gpu, gpu,
                            tenth == 120 ? "[N/A]" : fmt::format("{:.2f} W", gpu == 0 && tenth > 50 ? 200.0 : 40.0));
      }
    }
    return text;
  }

  [[nodiscard]] std::vector<MeasuredRun> with_log(const std::string& log, double start) const {
    setenv("TZ", "UTC", 1);
    write("smi.csv", log);
    write(
        "runs.csv",
        fmt::format("kernel,n,iterations,device,ranks,placement,time_s,start_s\nspmv,100,9,gpu,1,1+0,10,{}\n", start));
    return read_measurements({path("smi.csv"), path("runs.csv")});
  }

  static constexpr double log_start = 1'784'016'000;
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(gpu_test, Fixture)

BOOST_AUTO_TEST_CASE(a_product_costs_what_the_equations_say_while_its_core_polls) {
  for (const char* fidelity : {"sampled", "full", "execute"}) {
    const Json row = on_gpus("kernel: spmv\nn: 100\nranks: 1\n", fidelity)[0];
    const double time = 100 * product_time;
    BOOST_TEST(number(row, "time_s") == time, tolerance(1e-5));
    BOOST_TEST(number(row, "gpu_static_j") == 4 * 30 * time, tolerance(1e-5));
    BOOST_TEST(number(row, "gpu_dynamic_j") == 20 * time + 100 * product_energy, tolerance(1e-5));
    BOOST_TEST(number(row, "gpu_peak_w") == 50 + product_energy / product_time, tolerance(1e-5));
    BOOST_TEST(number(row, "cpu_static_j") == 2 * (30 + 10) * time, tolerance(1e-5));
    BOOST_TEST(number(row, "cpu_dynamic_j") == (10 + 5) * time, tolerance(1e-5));
    BOOST_TEST(number(row, "wall_j") == 1.5 * number(row, "energy_j") + 20 * time, tolerance(1e-5));
  }
}

BOOST_AUTO_TEST_CASE(an_iteration_pays_for_seven_calls_and_two_copies_to_the_host) {
  const Json rows = on_gpus("kernel: cg\nn: 2\nranks: 1\niterations: [1, 101]\n");
  BOOST_TEST(number(rows[1], "time_s") - number(rows[0], "time_s") == 100 * (7 * 10e-6 + 2 * 20e-6), tolerance(1e-3));
}

BOOST_AUTO_TEST_CASE(a_cap_holds_and_a_tighter_one_is_never_faster) {
  const Json rows = on_gpus("kernel: spmv\nn: 100\nranks: 1\ngpu_power_cap: [none, 400 W, 100 W, 50 W]\n");
  BOOST_TEST(rows[1]["time_s"] == rows[0]["time_s"]);
  BOOST_TEST(number(rows[2], "time_s") == 100 * product_energy / 50, tolerance(1e-5));
  BOOST_TEST(number(rows[2], "gpu_peak_w") == 100.0, tolerance(1e-5));
  check_contains(rows[3]["status"], "above the 50 W that an awake GPU draws");
}

BOOST_AUTO_TEST_CASE(a_limit_on_slowdown_is_against_gpus_without_a_cap) {
  for (const Json& row :
       on_gpus("kernel: spmv\nn: 100\nranks: 1\ngpu_power_cap: [80 W, 100 W]\nlimits: {slowdown: 10 %}\n"))
    BOOST_TEST(row["within_limits"] == 0);
}

BOOST_AUTO_TEST_CASE(a_measured_sum_holds_the_gpus_and_only_driven_ones_can_raise_their_cap) {
  const Json rows = simulate(
      "platform: gpus.yaml\nkernel: spmv\nn: 100\nranks: 1\nplacement: 1+0\niterations: 10000\ndevice: [cpu, gpu]\n");
  std::string sums = "kernel,n,iterations,ranks,placement,device,time_s,energy_j,gpu_j\n";
  for (const Json& row : rows) {
    for (const std::string& of_gpus : {std::string(), row["gpu_j"].dump()})
      sums += fmt::format("spmv,100,10000,1,1+0,{},{},{},{}\n", row["device"].get<std::string>(), number(row, "time_s"),
                          number(row, "energy_j"), of_gpus);
  }
  write("sums.csv", sums);
  const Json compared = run("joulecast validate gpus.yaml sums.csv --format json").json()["runs"];
  BOOST_TEST(compared.size() == 4);
  for (const Json& each : compared)
    BOOST_TEST((std::abs(number(each, "energy_error")) < 1e-4 && each["covers"] == "package+dram+gpu"), each.dump());
  write("tight.yaml", "base: gpus.yaml\ngpu: {tdp: 150 W}\n");
  BOOST_TEST(run("joulecast calibrate --from sums.csv --base tight.yaml -o fitted.yaml").status == 0);
  BOOST_TEST(read_platform(path("fitted.yaml")).gpu.tdp.value == 150.0);
}

BOOST_AUTO_TEST_CASE(parts_sum_to_the_total_and_sampling_holds_on_many_gpus) {
  const std::string scenario = "kernel: [cg, pcg]\nn: 200\nranks: 27\niterations: 300\n";
  const Json full = on_gpus(scenario, "full");
  const Json rows = on_gpus(scenario);
  const std::vector<std::string> columns = {"kernel", "energy_j"};
  const CsvFile nodes("nodes.csv", read("results/study/nodes.csv"), "kernel", columns);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const Json& row = rows[i];
    BOOST_TEST((row["placement"] == "2+2" && row["nodes"] == 7 && row["sampling_error"] > 0));
    double parts = 0;
    for (const char* key : {"cpu_static_j", "cpu_dynamic_j", "gpu_static_j", "gpu_dynamic_j"}) {
      parts += number(row, key);
      BOOST_TEST(number(row, key) == number(full[i], key), tolerance(0.01));
    }
    BOOST_TEST(parts == number(row, "energy_j"), tolerance(1e-12));
    double of_nodes = 0;
    for (const CsvFile::Row& node : nodes.rows())
      of_nodes += nodes.text(node, "kernel") == row["kernel"].get<std::string>()
                      ? nodes.number(node, "energy_j", 0, 1e9).value_or(0)
                      : 0;
    BOOST_TEST(of_nodes == number(row, "energy_j"), tolerance(1e-5));
  }
}

BOOST_AUTO_TEST_CASE(idle_gpus_are_billed_to_a_job_on_the_cores) {
  const Json rows = simulate("platform: [paper.yaml, gpus.yaml]\nkernel: pdgemm\nn: 500\nranks: 16\n");
  BOOST_TEST(rows[0]["gpu_j"] == 0);
  BOOST_TEST(number(rows[1], "gpu_j") == 2 * 4 * 30 * number(rows[0], "time_s"), tolerance(1e-9));
  BOOST_TEST(number(rows[1], "dynamic_j") == number(rows[0], "dynamic_j"), tolerance(1e-9));
  BOOST_TEST((idle_node(read_platform(path("gpus.yaml"))) - idle_node(platform)).value == 1.5 * 4 * 30);
}

BOOST_AUTO_TEST_CASE(what_does_not_fit_says_so) {
  // 500^3 points have 873,500,000 entries of 12 B, and 20 B for each row.
  const Json rows = on_gpus("kernel: spmv\nn: 500\nranks: [1, 2]\n");
  check_contains(rows[0]["status"], "memory: needs 12.09 GiB on a GPU, which has 10 GiB; use more ranks");
  BOOST_TEST(rows[1]["status"] == "ok");
  check_contains(on_gpus("kernel: cg\nn: 50\nranks: 8\nplacement: 4+4\n")[0]["status"],
                 "each rank drives a GPU and a node has 4");
  check_contains(simulate("kernel: cg\nn: 50\nranks: 8\ndevice: gpu\n")[0]["status"], "the platform has no GPUs");
  check_contains(native(1, "cg --n 9 --device gpu").err, "only in simulation");
}

BOOST_AUTO_TEST_CASE(a_platform_has_all_values_of_its_gpus_or_none) {
  write("half.yaml", "base: paper.yaml\ngpu: {per_node: 2}\n");
  check_contains(complaint_of([&] { read_platform(path("half.yaml")); }), "half.yaml:2: gpu: gpu.memory is missing");
  write("uncounted.yaml", "base: paper.yaml\ngpu: {memory: 8 GiB}\n");
  check_contains(complaint_of([&] { read_platform(path("uncounted.yaml")); }), "gpu.per_node is missing");
  write("bare.yaml", "base: gpus.yaml\ngpu: {per_node: 0}\n");
  BOOST_TEST(!contains(platform_text(read_platform(path("bare.yaml"))), "gpu:"));
  write("copy.yaml", platform_text(read_platform(path("gpus.yaml"))));
  BOOST_TEST(read_platform(path("copy.yaml")).gpu.link_bandwidth.value == 1e10);
  const Platform shipped = read_platform(find_platform("a30-cluster"));
  BOOST_TEST(count_values(shipped, Standing::assumed) == std::ssize(parameters()));
}

BOOST_AUTO_TEST_CASE(an_nvidia_smi_log_gives_the_runs_within_it_their_energy_and_shows_idle_power) {
  for (const std::string& log : {smi_log(), smi_log() + "2026/07/14 08:00:20.000, 0, NVIDIA X, 2"}) {
    const std::vector<MeasuredRun> runs = with_log(log, log_start + 5);
    BOOST_TEST_REQUIRE(runs.size() == 2);
    BOOST_TEST(runs[0].energies.gpu.value_or(Joules()).value == 10 * 240.0, tolerance(1e-6));
    BOOST_TEST((runs[0].metered_gpus == 2 && runs[1].activity == Activity::idle));
    BOOST_TEST((runs[1].energies.gpu.value_or(Joules()) / runs[1].window).value == 80.0, tolerance(1e-6));
  }
  BOOST_TEST(!with_log(smi_log(), log_start + 15).front().energies.gpu);
}

BOOST_AUTO_TEST_CASE(a_log_that_could_mislead_is_refused) {
  std::string level = "timestamp, power.draw [W]\n";
  std::string mixed = level;
  for (int second = 10; second < 40; ++second) {
    level += fmt::format("2026/07/14 08:00:{}.000, 250.00 W\n", second);
    mixed += fmt::format("2026/07/14 08:00:{0}.000, 40 W\n2026/07/14 08:00:{0}.002, 250 W\n", second);
  }
  check_contains(complaint_of([&] { return with_log(level, log_start + 3600); }),
                 "starting at 2026-07-14 08:00:10 UTC");
  check_contains(complaint_of([&] { return with_log(mixed, log_start); }), "add index to --query-gpu");
  check_contains(complaint_of([&] { return with_log(level + "soon, 3 W\n", log_start); }), "smi.csv:32: timestamp");
}

BOOST_AUTO_TEST_CASE(a_calibration_recovers_a_known_gpu_and_goes_on_from_its_file) {
  // A probe that answers from the equations, beside a copy of the program. Its CG has 7 calls, 2 copies and 14 words a
  // row.
  write("bin/joulecast-gpu-probe", R"sh(#!/bin/bash
echo "$1" >>launches
[ "$1" = node ] && exec echo '{"host":"","processor":"Paper","usable":[],"meter":"nvml","why_no_meter":"","other_load":0,"is_throttled":false,"values":{"gpu.per_node":4,"gpu.memory":1e10,"gpu.tdp":300}}'
echo run,kernel,n,stencil,iterations,device,ranks,placement,time_s,window_s,gpu_j,metered_gpus,processor
[ "$1" = idle ] && exec echo ,idle,,,,,1,1,2,2,60,1,Paper
tr , '\n' <<<"${3#--n=}" | gawk -v what="$1" -v points="${4#--stencil=}" '{
  n = $1; rows = n ^ 3; entries = points == 7 ? 7 * rows - 6 * n * n : (3 * n - 2) ^ 3
  flops = 2 * entries; bytes = 2 * (12 * entries + 20 * rows); time = 1e-5
  if (what == "cg") { flops += 10 * rows; bytes += 112 * rows; time = 11e-5 }
  if (what == "gpu-stream") { flops = 2 * n; bytes = 24 * n }
  if (what == "gpu-gemm") { flops = 2 * rows; bytes = 24 * n * n }
  if (what == "gpu-copy") { flops = bytes = 0; time = 2e-5 + n / 1e10 }
  time += what == "gpu-gemm" ? flops / 1e13 : bytes / 1e12
  turns = int(2 / time) + 1
  printf ",%s,%d,%s,%d,gpu,1,1,%g,%g,%g,1,Paper\n", what, n, points, turns, points ? turns * time : time, turns * time,
    turns * (50 * time + 1e-11 * flops + 1e-10 * bytes) }'
)sh");
  const std::string command = "bin/joulecast calibrate --gpu-only --base paper.yaml --force -o site.yaml";
  const Output output = run("chmod +x bin/*; cp '" JOULECAST_BIN "/joulecast' bin; ln -s '" JOULECAST_BIN
                            "/joulecast-worker' bin; ln -s '" JOULECAST_BIN "/../share' .; " +
                            command);
  BOOST_TEST_REQUIRE(output.status == 0, output.err);
  const Platform truth = read_platform(path("gpus.yaml"));
  const Platform fitted = read_platform(path("site.yaml"));
  for (const Parameter& parameter : parameters()) {
    BOOST_TEST_INFO(parameter.key);
    if (parameter.evidence == Evidence::none) continue;
    BOOST_TEST(parameter.get(fitted) == parameter.get(truth), tolerance(0.02));
    BOOST_TEST((fitted.provenance.at(parameter.key).standing == Standing::measured) == parameter.is_of_gpu(),
               parameter.key);
  }
  BOOST_TEST(fitted.calibrated.value_or(Calibration()).gpu_sides.most == 256);
  BOOST_TEST(run("rm launches; " + command + " >&2; cat launches").out == "node\n");
  check_contains(run("rm bin/joulecast-gpu-probe; " + command).err, "built without CUDA");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace joulecast::testing
