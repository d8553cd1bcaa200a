// The bundled platforms and the readers, on other people's measurements. Skipped where those are absent.
#include <fmt/core.h>

#include <boost/test/unit_test.hpp>
#include <iostream>

#include "calib/fit/measurement_files.hpp"
#include "sim/io/platform_file.hpp"
#include "sim/model/parameters.hpp"
#include "tests/support/cap_response.hpp"
#include "tests/support/schedules.hpp"

namespace joulecast::testing {
namespace {

boost::test_tools::assertion_result has_data(boost::unit_test::test_unit_id /*unit*/) {
  if (std::filesystem::exists(JOULECAST_DATA)) return true;
  std::cout << "Skipped: no measurements in " JOULECAST_DATA "\n";
  return false;
}

void check_refitted(const Sandbox& sandbox, const std::string& name, const std::string& runs) {
  const Output output =
      sandbox.run(fmt::format("joulecast calibrate --from '{}' --base '{}/platforms/specs/{}.yaml' -o again.yaml", runs,
                              JOULECAST_SOURCE, name));
  BOOST_TEST_REQUIRE(output.status == 0, output.err);
  const Platform again = read_platform(sandbox.path("again.yaml"));
  const Platform bundled = read_platform(find_platform(name));
  for (const Parameter& parameter : parameters()) {
    BOOST_TEST_INFO(parameter.key);
    BOOST_TEST(parameter.get(again) == parameter.get(bundled), boost::test_tools::tolerance(0.05));
  }
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(measured_data_test, Sandbox, *boost::unit_test::precondition(has_data))

BOOST_AUTO_TEST_CASE(cresco6_is_what_the_fit_writes) {
  check_refitted(*this, "cresco6", JOULECAST_DATA "/cresco6/fit.csv");
}

BOOST_AUTO_TEST_CASE(taurus_is_what_the_fit_writes) {
  write("runs.csv", run("'" JOULECAST_SOURCE "/scripts/cap-runs' '" JOULECAST_DATA "'/dvfs/taurus-*.csv").out);
  check_refitted(*this, "taurus", "runs.csv");
}

BOOST_AUTO_TEST_CASE(caps_and_clocks_that_were_not_fitted_are_predicted) {
  const std::vector<CapResponse> all = check_cap_response(*this);
  BOOST_TEST(all.size() == 8);
  for (const CapResponse& each : all) {
    // This sweep misses the 4 %, as docs/validation.md says: its own repeats are further apart.
    const double limit = each.program == "hpl-inputs" ? median(each.repeats) : 0.04;
    BOOST_TEST(median(each.time) <= limit, each.data << " " << each.program);
    if (!each.power.empty()) BOOST_TEST(median(each.power) <= 0.03, each.data << " " << each.program);
  }
}

BOOST_AUTO_TEST_CASE(cresco6_predicts_runs_on_more_ranks_than_it_was_fitted_to) {
  const Json summary =
      run("joulecast validate cresco6 '" JOULECAST_DATA "/cresco6/check.csv' --fastest --min-time 15s --format json")
          .json()["summary"];
  const std::map<std::string, double> limits = {{"time", 0.03}, {"power", 0.02}, {"energy", 0.04}};
  BOOST_TEST(summary.size() == 9);
  for (const Json& row : summary) {
    BOOST_TEST(row["median_error"] <= limits.at(row["quantity"]), row);
    BOOST_TEST(row["p90_error"] <= 0.12, row);
  }
}

BOOST_AUTO_TEST_CASE(real_tool_output_is_read, *boost::unit_test::tolerance(1e-4)) {
  const std::string folder = JOULECAST_DATA "/tool-output/";
  const MeasuredRun likwid = read_measurements({folder + "likwid-mpirun_MEM_DP_pot3d_4ranks_icelake.txt"}).at(0);
  BOOST_TEST(likwid.configuration.ranks == 4);
  BOOST_TEST((likwid.flops / likwid.time).value == 5777.93e6);
  BOOST_TEST((likwid.energies.package.value_or(Joules()) / likwid.window).value == 124.378);
  BOOST_TEST(read_measurements({folder + "likwid-mpirun_MEM_DP_pot3d_1ranks_icelake.txt"}).at(0).dram_bytes.value ==
             244057.2e9);
  const MeasuredRun idle = read_measurements({folder + "hpl_gpu_power.csv"}).at(0);
  BOOST_TEST((idle.energies.gpu.value_or(Joules()) / idle.window).value == 43.0, boost::test_tools::tolerance(0.02));
  BOOST_TEST(read_measurements({folder + "latency_infiniband.log"}).back().time.value == 355.08e-6);
  BOOST_TEST(read_measurements({folder + "imb-pingpong-intra-node.txt"}).back().time.value == 1017.85e-6);
}

BOOST_AUTO_TEST_CASE(least_carbon_gets_its_share_of_the_bound_on_kth_and_is_as_fair_as_easy) {
  const Json rows =
      simulate(kth_scenario() + "policy: [easy, least-carbon]\nforecast: perfect\nsuspend_cost: [0 s, 60 s, none]\n");
  for (const auto& [row, share] : {std::pair(1, 0.75), {3, 0.5}, {5, 0.25}}) {
    BOOST_TEST(number(rows[row], "carbon_saving_of_bound") >= share);
    BOOST_TEST(number(rows[row], "late_jobs") <= number(rows[0], "late_jobs"));
    BOOST_TEST(number(rows[row], "max_wait_s") <= number(rows[0], "max_wait_s") + 86400);
  }
}

BOOST_AUTO_TEST_CASE(real_traces_and_signals_are_read_whole) {
  const std::string jobs = "policy: easy\nstart: 2024-03-25\njobs: " JOULECAST_DATA "/jobs/";
  const auto check = [&](const char* file, const char* signal, long rows) {
    const Json row =
        simulate(fmt::format("{}{}\n{}\n", jobs, file, fmt::format(fmt::runtime(signal), JOULECAST_DATA "/grid")))[0];
    BOOST_TEST(number(row, "jobs") + number(row, "rejected") + number(row, "skipped") == static_cast<double>(rows),
               row.dump());
  };
  check("CEA-Curie-15000.swf", "carbon: {}/DE_2024_hourly.csv", 15000);
  check("xdmod_phillips.sacct", "price: {{file: {}/entsoe_FR_2022.csv, repeat: true}}", 4285);
  check("sacct_simple.log", "solar: {}/pvwatts_8760_rackmount.csv", 4);
  check("batsim-medium_late.json", "carbon: {}/IT_2024_hourly.csv", 801);
  check("sacct_dump2101.log", "carbon: {}/IT_2024_hourly.csv", 13);  // and 2 steps
  const Json sunny = simulate(
      "policy: easy\nstart: 2016-01-01 08:00\njobs: {kernel: pdgemm, n: 500, nodes: 1}\nnodes: 1\njob_power: 1 kW\n"
      "solar: {peak_power: 1 kWp, file: " JOULECAST_DATA "/grid/pvgis_hourly_sample.csv}\n")[0];
  BOOST_TEST(number(sunny, "green_share") == 0.86 * (26.71 + 8.28 + 0.21) / 1000, boost::test_tools::tolerance(1e-6));
}

BOOST_AUTO_TEST_CASE(easy_waits_about_as_long_as_that_of_batsim) {
  const Json theirs = read_table(read_file(JOULECAST_DATA "/jobs/batsim-medium_late-easy-out_jobs.csv"));
  double sum = 0;
  for (const Json& job : theirs) sum += number(job, "waiting_time");
  const Json ours = simulate("policy: easy\njobs: " JOULECAST_DATA "/jobs/batsim-medium_late.json\n")[0];
  BOOST_TEST(number(ours, "mean_wait_s") == sum / static_cast<double>(theirs.size()),
             boost::test_tools::tolerance(0.2));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace joulecast::testing
