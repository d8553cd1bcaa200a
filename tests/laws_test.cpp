// Whole simulations, against arithmetic and against laws that must hold.
#include <boost/test/unit_test.hpp>

#include "sim/model/messages.hpp"
#include "tests/support/paper_platform.hpp"

namespace joulecast::testing {
namespace {

using boost::test_tools::tolerance;

}  // namespace

BOOST_FIXTURE_TEST_SUITE(laws_test, PaperPlatform)

BOOST_AUTO_TEST_CASE(one_product_on_one_core_costs_what_the_equations_give) {
  // 2e9 flops at 10 Gflop/s, and 4 n^2 words. Packages: 45 W and an empty 30 W.
  const Json row = simulate("platform: paper.yaml\nkernel: pdgemm\nn: 1000\nranks: 1\n", "full")[0];
  BOOST_TEST(number(row, "time_s") == 0.2, tolerance(1e-6));
  BOOST_TEST(number(row, "package_j") == 75 * 0.2 + 2 + 32e6 * 0.5e-9, tolerance(1e-6));
  BOOST_TEST(number(row, "dram_j") == 20 * 0.2 + 32e6 * 1e-9, tolerance(1e-6));
  BOOST_TEST(number(row, "static_j") == 80 * 0.2, tolerance(1e-6));
  BOOST_TEST(number(row, "gflops") == 10.0, tolerance(1e-6));
}

BOOST_AUTO_TEST_CASE(a_rank_that_waits_draws_power) {
  // IMe's second grid row is idle for the second half of the levels, yet all four cores are billed throughout.
  for (const char* fidelity : {"sampled", "full"}) {
    const Json row = simulate("platform: paper.yaml\nkernel: ime\nn: 3000\nranks: 4\nplacement: 2+2\n", fidelity)[0];
    const double work = 0.2e-9 * number(row, "flops") + 0.5e-9 * number(row, "bytes");
    BOOST_TEST((number(row, "package_j") - work) / number(row, "time_s") == 2 * (40 + 2 * 5.0), tolerance(1e-4));
  }
}

BOOST_AUTO_TEST_CASE(two_sockets_stream_twice_as_fast_as_one) {
  // At this flop rate and core bandwidth, one rank of a product can keep its socket's memory busy.
  write("fast.yaml", "base: paper.yaml\ndense: {rate: 1000 Gflop/s}\nmemory: {core_bandwidth: 20 GB/s}\n");
  const Json rows = simulate("platform: fast.yaml\nkernel: pdgemm\nn: 4096\nranks: 4\nplacement: [4+0, 2+2]\n", "full");
  BOOST_TEST(number(rows[0], "bytes") / number(rows[0], "time_s") == 20e9, tolerance(0.01));
  BOOST_TEST(number(rows[1], "bytes") / number(rows[1], "time_s") == 40e9, tolerance(0.01));
}

BOOST_AUTO_TEST_CASE(a_core_cannot_draw_more_than_its_own_bandwidth) {
  const Json row = simulate("platform: paper.yaml\nkernel: ime\nn: 1000\nranks: 1\n", "full")[0];
  BOOST_TEST(number(row, "time_s") == 8e9 / 10e9, tolerance(0.01));
}

BOOST_AUTO_TEST_CASE(a_table_that_fits_the_cache_runs_at_the_flop_rate_without_dram_traffic) {
  write("cached.yaml", "base: paper.yaml\nmemory: {shared_cache: 9 MB}\n");
  const Json row = simulate("platform: cached.yaml\nkernel: ime\nn: 1000\nranks: 1\n", "full")[0];
  BOOST_TEST(number(row, "time_s") == 1.5e9 * 1.001 / 5e9, tolerance(1e-4));
  BOOST_TEST(number(row, "dram_j") == 20 * number(row, "time_s"), tolerance(1e-9));
}

BOOST_AUTO_TEST_CASE(a_message_costs_the_latency_and_bandwidth_of_its_link) {
  // With one block to a side, pdgemm on 1x2 sends 32 columns one way and then 32 the other, and little else takes time.
  const std::string links =
      "base: paper.yaml\ndense: {rate: 1000 Tflop/s}\nmemory: {shared_cache: 1 GB}\n"
      "within_socket: {latency: 1 ms, bandwidth: 16.4 MB/s}\nbetween_sockets: {latency: 3 ms, bandwidth: 8.2 MB/s}\n"
      "network: {latency: 5 ms, bulk_latency: 5 ms, bandwidth: 4.1 MB/s}\n";
  write("links.yaml", links);
  const Json rows = simulate(
      "platform: links.yaml\nkernel: pdgemm\nn: 64\nblock: 32\nranks: 2\nplacement: [2+0, 1+1, 1+0]\n", "full");
  // 64 x 32 doubles and SMPI's envelope of 16 bytes make 16,400 bytes.
  BOOST_TEST(number(rows[0], "time_s") == 2 * (1e-3 + 1e-3), tolerance(1e-4));
  BOOST_TEST(number(rows[1], "time_s") == 2 * (3e-3 + 2e-3), tolerance(1e-4));
  BOOST_TEST(number(rows[2], "time_s") == 2 * (5e-3 + 4e-3), tolerance(1e-4));
}

BOOST_AUTO_TEST_CASE(a_solvers_message_takes_a_ping_pongs_time_and_the_overhead) {
  // As above: two messages of 16,384 bytes, which is where the latency is halfway from 1 to 5 ms.
  write("links.yaml",
        "base: paper.yaml\ndense: {rate: 1000 Tflop/s}\nmemory: {shared_cache: 1 GB}\nmessage_overhead: 2 ms\n"
        "network: {latency: 1 ms, bulk_latency: 5 ms, bulk_size: 16384 B, bandwidth: 4.1 MB/s}\n");
  const Json row =
      simulate("platform: links.yaml\nkernel: pdgemm\nn: 64\nblock: 32\nranks: 2\nplacement: 1+0\n", "full")[0];
  BOOST_TEST(number(row, "time_s") == 2 * (3e-3 + 4e-3 + 2e-3), tolerance(1e-3));
  BOOST_TEST(ping_pong_time(read_platform(path("links.yaml")), {1, 0}, Bytes(16384)).value == 3e-3 + 4e-3,
             tolerance(1e-9));
}

BOOST_AUTO_TEST_CASE(noise_stalls_a_job_on_full_nodes_only_and_its_ranks_poll_meanwhile) {
  // The product is bound by its flops on 4 full nodes: 5 % times the root of 4.
  write("quiet.yaml", "base: paper.yaml\nmemory: {shared_cache: 1 GB}\n");
  write("noisy.yaml", "base: quiet.yaml\nnoise: {share: 0.05, growth: 0.5}\n");
  const Json rows = simulate(
      "platform: [quiet.yaml, noisy.yaml]\nkernel: pdgemm\nn: 2048\nranks: 32\nplacement: [4+4, 4+3]\n", "full");
  BOOST_TEST(number(rows[2], "time_s") / number(rows[0], "time_s") == 1.1, tolerance(1e-4));
  BOOST_TEST(number(rows[2], "energy_j") - number(rows[0], "energy_j") == 8 * 70 * 0.1 * number(rows[0], "time_s"),
             tolerance(1e-3));
  BOOST_TEST(rows[3]["time_s"] == rows[1]["time_s"]);
}

BOOST_AUTO_TEST_CASE(an_oversubscribed_switch_slows_traffic_between_leaves) {
  // A grid row fills a leaf. Each of 32 steps sends 512 x 32 doubles along both rows, then along both columns, whose
  // two messages share the uplink.
  const std::string slow =
      "base: paper.yaml\ndense: {rate: 1000 Tflop/s}\nmemory: {shared_cache: 1 GB}\n"
      "network: {bandwidth: 1 MB/s, nodes_per_switch: 2, oversubscription: ";
  write("full.yaml", slow + "1}\n");
  write("thin.yaml", slow + "2}\n");
  const Json rows = simulate(
      "platform: [full.yaml, thin.yaml]\nkernel: pdgemm\nn: 1024\nblock: 512\nranks: 4\nplacement: 1+0\n", "full");
  const double message = (512 * 32 * 8 + 16) / 1e6;
  BOOST_TEST(number(rows[0], "time_s") == 32 * 2 * message, tolerance(1e-4));
  BOOST_TEST(number(rows[1], "time_s") == 32 * 3 * message, tolerance(1e-4));
}

BOOST_AUTO_TEST_CASE(parts_sum_to_the_total) {
  const Watts idle = marconi().power.idle + marconi().power.dram_idle;
  for (const char* fidelity : {"sampled", "full"}) {
    for (const Json& row :
         simulate("kernel: [ime, pdgesv, pdgemm]\nn: 1800\nranks: 36\nplacement: [24+0, 5+9]\n", fidelity)) {
      const double energy = number(row, "energy_j");
      const double time = number(row, "time_s");
      BOOST_TEST(energy == number(row, "package_j") + number(row, "dram_j") + number(row, "gpu_j"), tolerance(1e-12));
      BOOST_TEST(energy == number(row, "static_j") + number(row, "dynamic_j"), tolerance(1e-12));
      BOOST_TEST(number(row, "static_j") == 2 * idle.value * number(row, "nodes") * time, tolerance(1e-12));
      BOOST_TEST(number(row, "wall_j") == 1.08 * energy + 17 * number(row, "nodes") * time, tolerance(1e-12));
      BOOST_TEST(number(row, "mean_power_w") == energy / time, tolerance(1e-12));
      BOOST_TEST(number(row, "peak_power_w") >= number(row, "mean_power_w") * (1 - 1e-9));
    }
  }
}

BOOST_AUTO_TEST_CASE(a_cap_holds_and_a_tighter_one_is_slower) {
  const std::string scenario =
      "kernel: [ime, pdgesv, pdgemm]\nn: 3000\nranks: 16\nplacement: 8+8\npower_cap: [none, 64 W, 58 W, 52 W]\n";
  for (const char* fidelity : {"sampled", "full"}) {
    double looser_time = 0;
    for (const Json& row : simulate(scenario, fidelity)) {
      if (!row["power_cap_w"].is_null()) {
        BOOST_TEST(number(row, "package_j") / number(row, "time_s") <= 2 * number(row, "power_cap_w") * 1.001);
        BOOST_TEST(number(row, "time_s") > looser_time);
      }
      looser_time = number(row, "time_s");
    }
  }
}

BOOST_AUTO_TEST_CASE(waiting_is_what_ranks_draw_while_they_do_not_work) {
  // One block holds the whole product, so three of the socket's four ranks only wait. Awake, it draws 30 W over idle.
  const Json row = simulate("platform: paper.yaml\nkernel: pdgemm\nn: 1000\nblock: 1000\nranks: 4\n", "full")[0];
  BOOST_TEST(number(row, "waiting_share") == 0.75, tolerance(1e-3));
  BOOST_TEST(number(row, "waiting_j") == 0.75 * 30 * number(row, "time_s"), tolerance(1e-3));
  const std::string scenario = "kernel: ime\nn: 6000\nranks: 16\n";
  BOOST_TEST(number(simulate(scenario)[0], "waiting_share") == number(simulate(scenario, "full")[0], "waiting_share"),
             tolerance(0.03));
}

BOOST_AUTO_TEST_CASE(results_do_not_depend_on_the_run_the_workers_or_the_other_rows) {
  const std::string common = "platform: marconi-a3\nkernel: [ime, pdgesv, pdgemm]\nranks: 64\n";
  write("a.yaml", common + "n: [3000, 5000]\n");
  write("b.yaml", common + "n: 5000\n");
  const Output first = run("joulecast simulate a.yaml --format json --jobs 1");
  BOOST_TEST(run("joulecast simulate a.yaml --format json --jobs 3").out == first.out);
  BOOST_TEST(run("joulecast simulate b.yaml --format json").json()[1] == first.json()[3]);
}

BOOST_AUTO_TEST_CASE(the_smallest_problems_give_finite_figures) {
  for (const char* fidelity : {"sampled", "execute"}) {
    for (const Json& row : simulate("kernel: [ime, pdgesv, pdgemm]\nn: [1, 2]\nranks: [1, 9]\n", fidelity)) {
      BOOST_TEST_REQUIRE(row["status"] == "ok");
      for (const char* column : {"time_s", "energy_j", "mean_power_w", "peak_power_w", "gflops"}) {
        BOOST_TEST(number(row, column) > 0);
      }
    }
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace joulecast::testing
