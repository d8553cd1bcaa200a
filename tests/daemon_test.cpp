// pdgemm-daemon: its product, and the formulas of HP-DAEMON (Tan and others).
#include <fmt/core.h>

#include <boost/test/unit_test.hpp>
#include <cmath>
#include <random>

#include "kernels/kernel.hpp"
#include "sim/io/runs_file.hpp"
#include "tests/support/complaint.hpp"
#include "tests/support/paper_platform.hpp"

namespace joulecast::testing {
namespace {

using boost::test_tools::tolerance;

struct Fixture : PaperPlatform {
  /// On the paper platform, with some of its values replaced.
  [[nodiscard]] Json daemon(const std::string& values, const std::string& keys, const char* fidelity = "full") const {
    write("site.yaml", "base: paper.yaml\n" + values);
    return simulate("platform: site.yaml\nkernel: pdgemm-daemon\n" + keys, fidelity);
  }
};

/// A message between nodes takes 1 ms, and 1 ms for each 100 kB; work takes next to no time.
const std::string slow_network =
    R"(network: {latency: 1 ms, bulk_latency: 1 ms, bandwidth: 100 MB/s, nodes_per_switch: 64}
dense: {rate: 100 Tflop/s, energy_per_flop: 0.001 pJ/flop}
memory: {socket_bandwidth: 100 TB/s, core_bandwidth: 100 TB/s}
power: {package_per_byte: 0 nJ/B, dram_per_byte: 0 nJ/B}
)";

/// One panel of 2 MB, which one of these ranks broadcasts to the others.
const std::string one_broadcast = "n: 500\nblock: 500\nplacement: 1+0\ngrid: [1x2, 1x3, 1x8, 1x13, 16x1]\n";

}  // namespace

BOOST_FIXTURE_TEST_SUITE(daemon_test, Fixture)

BOOST_AUTO_TEST_CASE(each_entry_of_the_product_is_scalapacks) {
  for (const auto& [ranks, arguments] : {std::pair(1, "131 16 1x1 dvfs=grouped"),
                                         {4, "203 16 2x2"},
                                         {4, "203 16 2x2 broadcast=binomial dvfs=basic"},
                                         {6, "331 24 2x3 dvfs=grouped memory_threshold=2%"},
                                         {6, "331 24 3x2 broadcast=binomial dvfs=grouped"},
                                         {5, "97 7 1x5 chunk=100B dvfs=grouped"},
                                         {5, "97 7 5x1 chunk=1001B"},
                                         {9, "45 32 3x3 dvfs=grouped"}}) {
    const Json differences =
        run(fmt::format("mpirun --oversubscribe -np {} compare-products {}", ranks, arguments)).json();
    BOOST_TEST((differences.at(0) < 1 && differences.at(1) < 1), arguments << ": " << differences);
  }
}

BOOST_AUTO_TEST_CASE(grouping_divides_the_switches_by_its_factor) {
  // 24 panels. A node's 8 ranks copy 40 (480 + 240) words each for one, which is 1.8432 MB, or 0.18432 % of 1 GB.
  for (const char* fidelity : {"sampled", "full", "execute"}) {
    const Json rows = daemon("node: {memory: 1 GB}\n",
                             "n: 960\nblock: 40\ngrid: 2x4\ndvfs: [none, basic, grouped]\n"
                             "memory_threshold: [0.2 %, 0.4 %, 0.8 %, 1.5 %, 5 %]\n",
                             fidelity);
    BOOST_TEST(rows.at(0)["switches"] == 0);
    BOOST_TEST(rows.at(1)["switches"] == 2 * 24 * 8);
    for (int row = 2; const int factor : {1, 2, 4, 8, 24}) {
      BOOST_TEST(rows.at(row)["group"] == factor);
      BOOST_TEST(rows.at(row)["switches"] == 2 * 24 * 8 / factor);
      BOOST_TEST(rows.at(row++)["extra_memory_bytes"] == 1'843'200 * factor);
    }
  }
}

BOOST_AUTO_TEST_CASE(groups_stay_under_any_threshold_and_are_as_few_as_it_allows) {
  std::mt19937 engine(3);  // NOLINT(cert-msc32-c, cert-msc51-cpp): repeatable on purpose
  const auto up_to = [&](int most) { return 1 + static_cast<int>(engine() % most); };
  for (int trial = 0; trial < 2000; ++trial) {
    Problem problem{"pdgemm-daemon", Precision::double_precision, up_to(9000), up_to(200), {up_to(9), 1 + up_to(9)}};
    const Site site{Bytes(64e9), up_to(8)};
    const auto tuned = [&] {
      return make_kernel(problem, problem.grid.ranks(), site)->facts().tuned.value_or(Tuned());
    };
    const Bytes one = tuned().extra_memory;
    const int room = up_to(40);
    problem.tuning = {.dvfs = Dvfs::grouped, .memory_threshold = one / site.node_memory * (room + 0.5)};
    const int panels = (problem.n - 1) / problem.block + 1;
    BOOST_TEST(tuned().extra_memory.value <= site.node_memory.value * problem.tuning.memory_threshold);
    BOOST_TEST((panels - 1) / tuned().group == (panels - 1) / room);
    problem.tuning.memory_threshold = one / site.node_memory * 0.99;
    BOOST_CHECK_THROW(tuned(), Refusal);
  }
}

BOOST_AUTO_TEST_CASE(a_real_rank_takes_no_more_memory_than_is_reported) {
  const Output basic = native(2, "pdgemm-daemon --n 2000 --dvfs basic --format json");
  const Output grouped = native(2, "pdgemm-daemon --n 2000 --dvfs grouped --memory-threshold 100% --format json");
  const double reported = number(grouped.json(), "extra_memory_bytes") - number(basic.json(), "extra_memory_bytes");
  BOOST_TEST(reported == 2 * 31 * 64 * 2000 * 8);
  BOOST_TEST(grouped.peak_bytes - basic.peak_bytes <= 1.1 * reported / 2);
}

BOOST_AUTO_TEST_CASE(a_binomial_broadcast_takes_a_message_for_each_doubling) {
  for (const Json& row : daemon(slow_network, one_broadcast + "broadcast: binomial\n"))
    BOOST_TEST(number(row, "time_s") == std::ceil(std::log2(number(row, "ranks"))) * (1e-3 + 20e-3), tolerance(0.002));
}

BOOST_AUTO_TEST_CASE(a_pipeline_takes_a_slot_for_each_chunk_and_each_further_hop) {
  // The paper's n + P - 1 slots, where P counts the ranks that receive.
  for (const Json& row : daemon(slow_network, one_broadcast + "chunk: [2 MB, 500 kB, 100 kB, 20 kB]\n")) {
    const double chunks = 2e6 / number(row, "chunk_bytes");
    const double receivers = number(row, "ranks") - 1;
    BOOST_TEST(number(row, "time_s") == (chunks + receivers - 1) * (1e-3 + 20e-3 / chunks), tolerance(0.002));
  }
}

BOOST_AUTO_TEST_CASE(the_tuned_chunk_is_as_good_as_the_best_of_a_sweep) {
  for (const char* shape : {"n: 500\nblock: 500\ngrid: 1x13\n", "n: 4000\nblock: 100\ngrid: 1x8\n"}) {
    const Json rows =
        daemon(slow_network, shape + std::string("placement: 1+0\nchunk: [auto, 40 kB..800 kB step 40 kB]\n"));
    for (const Json& row : rows) BOOST_TEST(number(rows[0], "time_s") <= 1.02 * number(row, "time_s"));
  }
}

BOOST_AUTO_TEST_CASE(a_switch_costs_its_time_and_energy_and_the_low_clock_saves_core_power) {
  // 200 panels of 160 kB go from one node to the other in 2.6 ms each. A node draws 40 + 30 + 2 * 10 W, and its core 5
  // W, or a quarter of that at half the clock.
  for (const char* fidelity : {"sampled", "full"}) {
    const Json rows = daemon(slow_network + "clock: {switch_time: 1 ms, switch_energy: 20 mJ}\n",
                             "n: 2000\nblock: 10\ngrid: 1x2\nplacement: 1+0\ndvfs: [none, basic, grouped]\n", fidelity);
    for (int row = 0; const int groups : {0, 200, 1}) {
      const double time = 0.52 + 2 * groups * 1e-3;
      const double rested = groups > 0 ? 0.52 : 0;
      BOOST_TEST(number(rows[row], "time_s") == time, tolerance(0.002));
      BOOST_TEST(number(rows[row], "low_clock_share") == rested / time, tolerance(0.002));
      BOOST_TEST(number(rows[row++], "energy_j") == 2 * (95 * time - 3.75 * rested + 2 * groups * 20e-3),
                 tolerance(0.002));
    }
  }
}

BOOST_AUTO_TEST_CASE(a_rank_at_work_keeps_those_that_share_its_clock_from_resting) {
  // Of a socket's two ranks, the first holds two of the three blocks, and the second waits for it a third of the time.
  const auto share = [&](int shared_by) {
    return number(daemon(fmt::format("clock: {{shared_by: {}, switch_time: 0 s}}\n", shared_by),
                         "n: 1500\nblock: 500\ngrid: 1x2\ndvfs: basic\n")[0],
                  "low_clock_share");
  };
  BOOST_TEST(share(1) == 1.0 / 6, tolerance(0.01));
  BOOST_TEST(share(2) < 1e-3);
}

BOOST_AUTO_TEST_CASE(options_multiply_only_the_rows_on_which_they_have_an_effect) {
  const Json rows = simulate(
      "kernel: [pdgemm, pdgemm-daemon]\nn: 300\nranks: 6\nbroadcast: [Binomial, pipeline]\n"
      "chunk: [auto, 4 KiB, 4096 B]\ndvfs: [none, grouped]\nmemory_threshold: 1 %..2 % step 1 %\n");
  BOOST_TEST(rows.size() == 1 + (1 + 2) * (1 + 2));
  BOOST_TEST((rows[0]["dvfs"].is_null() && rows[0]["switches"].is_null()));
  BOOST_TEST((rows.back()["chunk_bytes"] == 4096 && rows.back()["memory_threshold"] == 0.02));
}

BOOST_AUTO_TEST_CASE(the_recommended_command_is_the_run_that_was_simulated) {
  std::ignore =
      daemon(slow_network,
             "n: 600\ngrid: 1x3\nplacement: 1+0\nchunk: 50 kB\ndvfs: [none, grouped]\nmemory_threshold: 2.5 %\n");
  const std::string advice = read("results/study/recommendation.txt");
  check_contains(advice,
                 "joulecast throttle --dvfs -- joulecast-kernel pdgemm-daemon --n 600 --chunk=50kB --dvfs=grouped "
                 "--memory-threshold=2.5%");
  check_contains(advice, "than the plain way (all cores, no cap, no DVFS)");
}

BOOST_AUTO_TEST_CASE(an_option_without_effect_or_beyond_its_limit_is_refused) {
  const auto complaint = [&](const std::string& keys) {
    write("study.yaml", "platform: taurus\nn: 3000\nranks: 6\n" + keys);
    const Output output = run("joulecast simulate study.yaml");
    return output.err + output.out;
  };
  check_contains(complaint("kernel: pdgemm\ndvfs: basic\n"), "study.yaml:5: dvfs: has an effect only on pdgemm-daemon");
  const std::string kernel = "kernel: pdgemm-daemon\n";
  check_contains(complaint(kernel + "memory_threshold: 5 %\n"), "only on pdgemm-daemon with grouped DVFS");
  check_contains(complaint(kernel + "dvfs: grouped\nmemory_threshold: 0.05\n"), "study.yaml:6: memory_threshold");
  check_contains(complaint(kernel + "dvfs: grouped\nmemory_threshold: 0.001 %\n"), "over the threshold");
  check_contains(complaint(kernel + "chunk: 8 B\n"), "over the limit of 1024 chunks");
  check_contains(native(1, "pdgemm-daemon --n 9 --broadcast binomial --chunk 1kB").err, "--chunk: has an effect only");
}

BOOST_AUTO_TEST_CASE(a_runs_file_keeps_the_options) {
  MeasuredRun run;
  run.configuration = {
      {"pdgemm-daemon", {}, 500, 64, {1, 2}, {BroadcastKind::pipeline, Bytes(5000), Dvfs::grouped, 0.07}}, 2, {2}, {}};
  BOOST_TEST((parse_runs("runs", runs_text({&run, 1})).at(0).configuration == run.configuration));
  const std::string typed =
      "kernel;n;ranks;placement;time_s;chunk_bytes;DVFS;memory_threshold\nPDGEMM-DAEMON;500;2;2;1,5;5000;Grouped;";
  for (const char* share : {"0,07", "7%", "7,0 %"})
    BOOST_TEST((parse_runs("runs", typed + share).at(0).configuration == run.configuration), share);
  write("old.csv", "kernel,precision,n,block,ranks,nodes,placement,time_s,window_s,package_j,dram_j\n");
  check_contains(complaint_of([&] { append_runs(path("old.csv"), {&run, 1}); }), "chunk_bytes");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace joulecast::testing
