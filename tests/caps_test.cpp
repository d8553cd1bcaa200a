// The laws of caps and clocks, on whole simulations.
#include <fmt/core.h>

#include <boost/test/unit_test.hpp>
#include <regex>

#include "sim/io/csv_file.hpp"
#include "tests/support/paper_platform.hpp"
#include "tests/support/random_configuration.hpp"

namespace joulecast::testing {
namespace {

using boost::test_tools::tolerance;

struct Fixture : PaperPlatform {
  /// The rows are one configuration's, from the loosest cap to the tightest.
  void check_laws(const std::string& scenario, const std::string& fidelity) const {
    BOOST_TEST_INFO_SCOPE(scenario << fidelity);
    const Json rows = simulate(scenario, fidelity);
    for (std::size_t i = 1; i < rows.size(); ++i) {
      // Where every message is simulated, the order in which two of them meet can change with the clock.
      const double luck = number(rows[i], "sampling_error") == 0 ? 2e-3 : 1e-9;
      BOOST_TEST(number(rows[i], "time_s") >= number(rows[i - 1], "time_s") * (1 - luck));
    }
    const std::vector<std::string> columns = {"power_cap_w", "package_j"};
    const CsvFile sockets("sockets.csv", read("results/study/sockets.csv"), "package_j", columns);
    const std::size_t each = sockets.rows().size() / rows.size();
    for (std::size_t i = 0; const CsvFile::Row& socket : sockets.rows()) {
      const double watts =
          sockets.number(socket, "package_j", 0, 1e30).value_or(0) / number(rows[i++ / each], "time_s");
      BOOST_TEST(watts <= sockets.number(socket, "power_cap_w", 0, 1e4).value_or(150));
    }
  }
};

std::string uncapped_scenario(unsigned seed, double most_messages) {
  return std::regex_replace(random_scenario(reference_kernels, seed, most_messages), std::regex("power_cap:.*\n"), "");
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(caps_test, Fixture)

BOOST_AUTO_TEST_CASE(no_socket_passes_its_cap_in_the_mean_and_a_tighter_cap_is_never_faster) {
  for (unsigned seed = 100; seed < 112; ++seed) {
    check_laws(uncapped_scenario(seed, 2e6) + "power_cap: [none, 110 W..50 W step 12 W]\n", "sampled");
  }
  for (unsigned seed = 200; seed < 203; ++seed) {
    check_laws(uncapped_scenario(seed, 6e4) + "power_cap: [none, 90 W..50 W step 10 W]\n", "full");
  }
}

BOOST_AUTO_TEST_CASE(a_cap_above_the_draw_changes_nothing) {
  // With a TDP of 75 W the product draws just that, and a higher cap does not lift it.
  write("hot.yaml", "base: marconi-a3\nsocket: {tdp: 75 W}\n");
  for (const char* fidelity : {"sampled", "full"}) {
    const Json rows = simulate(
        "platform: [marconi-a3, hot.yaml]\nkernel: [ime, pdgesv, pdgemm]\nn: 4000\nranks: 16\npower_cap: [none, 140 "
        "W]\n",
        fidelity);
    for (std::size_t i = 0; i < rows.size(); i += 2) {
      for (const char* column : {"time_s", "energy_j", "peak_power_w"}) {
        BOOST_TEST(number(rows[i + 1], column) == number(rows[i], column), tolerance(1e-4));
      }
    }
  }
}

BOOST_AUTO_TEST_CASE(pdgemm_slows_more_than_ime) {
  for (const char* setting : {"power_cap: [none, 95 W]", "power_cap: [none, 80 W]", "frequency: [2 GHz, 1.4 GHz]"}) {
    const Json rows = simulate(fmt::format("kernel: [ime, pdgemm]\nn: 20000\nranks: 144\n{}\n", setting));
    const auto slowdown = [&](std::size_t plain) {
      return number(rows[plain + 1], "time_s") / number(rows[plain], "time_s");
    };
    BOOST_TEST(slowdown(0) > 1);
    BOOST_TEST(slowdown(2) > slowdown(0), setting);
  }
}

BOOST_AUTO_TEST_CASE(a_cap_costs_what_the_equations_give_down_into_duty_cycling) {
  // One core takes 200 s at 2 GHz and 40 + 5 + 10 W. At 1.5 GHz it draws 40 + 0.5625 x (5 + 7.5) W, and at 1 GHz 42.5
  // W, of which half the time saves 1.25 W. A turbo limit of 2 GHz holds against a request for 3.
  write("cached.yaml", "base: paper.yaml\nmemory: {shared_cache: 100 GB}\n");
  const std::string product = "platform: cached.yaml\nkernel: pdgemm\nn: 10000\nranks: 1\n";
  const Json capped = simulate(product + "power_cap: [47.03125 W, 41.25 W]\n");
  BOOST_TEST(number(capped[0], "time_s") == 200 / 0.75, tolerance(3e-3));
  BOOST_TEST(number(capped[1], "time_s") == 200 / 0.25, tolerance(3e-3));
  const Json clocked = simulate(product + "frequency: [1 GHz, 3 GHz]\n");
  BOOST_TEST(number(clocked[0], "package_j") == 400 * (42.5 + 30), tolerance(1e-6));
  BOOST_TEST(number(clocked[1], "time_s") == 200.0, tolerance(1e-6));
}

BOOST_AUTO_TEST_CASE(the_fuller_socket_of_a_job_runs_at_the_lower_clock) {
  const Json row = simulate("kernel: pdgemm\nn: 8000\nranks: 30\npower_cap: 90 W\n")[0];
  const std::vector<std::string> columns = {"mean_clock_ghz"};
  const CsvFile sockets("sockets.csv", read("results/study/sockets.csv"), "mean_clock_ghz", columns);
  BOOST_TEST(sockets.number(sockets.rows()[0], "mean_clock_ghz", 0, 9).value_or(9) < 1.6);
  BOOST_TEST(sockets.number(sockets.rows()[1], "mean_clock_ghz", 0, 9).value_or(0) == 2.0, tolerance(1e-9));
}

BOOST_AUTO_TEST_CASE(a_row_is_the_same_by_itself_as_among_other_caps_and_clocks) {
  // The first is sampled, and the second simulated whole.
  for (const std::string run : {"kernel: pdgesv\nn: 9000\nranks: 100\n", "kernel: ime\nn: 300\nranks: 16\n"}) {
    const Json all = simulate(run + "power_cap: [52 W, 45 W, none, 80 W]\nfrequency: [auto, 1.6 GHz]\n");
    BOOST_TEST(all[2]["status"].get<std::string>().starts_with("cap: "));
    for (const auto& [row, setting] :
         {std::pair(0, "power_cap: 52 W"), {4, ""}, {5, "frequency: 1.6 GHz"}, {6, "power_cap: 80 W"}}) {
      const Json alone = simulate(run + setting)[0];
      BOOST_TEST((alone["time_s"] == all[row]["time_s"] && alone["energy_j"] == all[row]["energy_j"]), run << setting);
    }
  }
}

BOOST_AUTO_TEST_CASE(a_refusal_of_the_kernel_reaches_every_cap) {
  for (const Json& row : simulate("kernel: ime\nn: 5000\nranks: 6\npower_cap: [none, 80 W, 90 W]\n")) {
    BOOST_TEST(row["status"].get<std::string>().starts_with("rank count: ime needs a square"));
  }
}

BOOST_AUTO_TEST_CASE(a_short_first_phase_under_a_deep_cap_does_not_stall_a_sampled_run) {
  const std::string scenario =
      "kernel: pdgesv\nn: 9253\nranks: 9\nblock: 100\nplacement: 24+0\npower_cap: [60 W, 63 W]\n";
  const Json sampled = simulate(scenario);
  const Json full = simulate(scenario, "full");
  for (const int row : {0, 1})
    BOOST_TEST(number(sampled[row], "time_s") == number(full[row], "time_s"), tolerance(0.015));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace joulecast::testing
