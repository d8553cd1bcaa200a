#include "sim/sweep/scenario.hpp"

#include <boost/test/unit_test.hpp>

#include "sim/io/values.hpp"
#include "sim/io/yaml_file.hpp"
#include "tests/support/complaint.hpp"

namespace joulecast::testing {
namespace {

Scenario scenario_in(const std::filesystem::path& file) {
  return read_scenario(YamlValue::load(file), file.parent_path());
}

struct Fixture : Sandbox {
  [[nodiscard]] std::vector<Configuration> configurations(const std::string& text) const {
    write("study.yaml", text);
    std::vector<Configuration> all;
    for (const Case& each : scenario_in(path("study.yaml")).cases) all.push_back(each.configuration);
    return all;
  }
};

const std::string base = "platform: marconi-a3\nkernel: [ime, pdgesv]\nn: 100\nranks: 4\n";

}  // namespace

BOOST_FIXTURE_TEST_SUITE(scenario_test, Fixture)

BOOST_AUTO_TEST_CASE(the_papers_campaign_has_72_runs) {
  BOOST_TEST(scenario_in(JOULECAST_SOURCE "/scenarios/marconi-solvers.yaml").cases.size() == 72);
  BOOST_TEST(scenario_in(JOULECAST_SOURCE "/scenarios/hp-daemon.yaml").cases.size() == 3 * (1 + 2 * 3));
  BOOST_TEST(scenario_in(JOULECAST_SOURCE "/scenarios/ime-schemes.yaml").cases.size() == 4 * 3 * 2);
}

BOOST_AUTO_TEST_CASE(defaults_are_every_core_the_squarest_grid_and_no_cap) {
  const Configuration run = configurations("platform: marconi-a3\nkernel: pdgesv\nn: 100\nranks: 96\n").at(0);
  BOOST_TEST(to_text(run.placement) == "24+24");
  BOOST_TEST(to_text(run.problem.grid) == "8x12");
  BOOST_TEST(run.problem.block == 64);
  BOOST_TEST((run.throttle == Throttle()));
}

BOOST_AUTO_TEST_CASE(a_grid_gives_the_ranks_and_a_block_does_not_multiply_ime) {
  const auto runs =
      configurations("platform: marconi-a3\nkernel: [ime, pdgesv]\nn: [9, 9]\ngrid: 3x3\nblock: [32, 128]\n");
  BOOST_TEST_REQUIRE(runs.size() == 3);
  BOOST_TEST(runs[0].ranks == 9);
  BOOST_TEST(runs[2].problem.block == 128);
}

BOOST_AUTO_TEST_CASE(a_file_as_windows_saves_it_reads_the_same) {
  const auto clean =
      configurations("platform: marconi-a3\nkernel: ime\nn: [10, 20]\nranks: 4\npower_cap: [none, 100 W]\n");
  const auto typed = configurations(
      "\xEF\xBB\xBF---\r\nPlatform: Marconi-A3 \r\nKERNEL: \"IMe\"\r\n\r\nn:\r\n  - 10\r\n  - 20 # large\r\n"
      "ranks: 4\r\npower_cap: [None, 0.1kW]\r\n---\r\n");
  BOOST_TEST((typed == clean));
  BOOST_TEST((configurations("platform: marconi-a3\rkernel: ime\rn: [10, 20]\rranks: 4\rpower_cap: [none, 100 W]\r") ==
              clean));
}

BOOST_AUTO_TEST_CASE(a_range_is_the_list_of_its_values) {
  const auto same = [&](const std::string& range, const std::string& list) {
    BOOST_TEST((configurations(base + range) == configurations(base + list)), range);
  };
  same("power_cap: 70 W..100 W step 10 W", "power_cap: [70 W, 80 W, 90 W, 100 W]");
  same("power_cap: [none, 0.1kW .. 75W STEP 10 W, 90 W]", "power_cap: [none, 100 W, 90 W, 80 W]");
  same("frequency: 1.4 GHz..1.7 GHz step 0.1 GHz", "frequency: [1400 MHz, 1.5 GHz, 1.6 GHz, 1700 MHz]");
  same("block: 32..96 step 32", "block: [32, 64, 96]");
}

BOOST_AUTO_TEST_CASE(the_goal_is_read_with_its_units, *boost::unit_test::tolerance(1e-12)) {
  write("study.yaml",
        base + "minimize: EDP\nlimits: {time: 2 min, power: 10 kW, slowdown: 5%}\nmix: {ime: 33 %, pdgesv: 66 %}\n");
  const Goal goal = scenario_in(path("study.yaml")).goal;
  BOOST_TEST((goal.objective == Objective::edp && goal.limits.time == Seconds(120) && goal.limits.power == Watts(1e4)));
  BOOST_TEST(goal.limits.slowdown.value_or(0) == 0.05);
  BOOST_TEST(goal.mix.at("ime") == 1.0 / 3);
}

BOOST_AUTO_TEST_CASE(a_bad_range_or_goal_is_named_with_its_line) {
  for (const auto& [line, message] : {std::pair("power_cap: 70 W..90 W", "write it as FROM..TO step STEP"),
                                      {"power_cap: 70..90 W step 5 W", R"("70" has no unit; write "70 W")"},
                                      {"power_cap: 70 W..90 W step 0 W", "has a step of 0"},
                                      {"power_cap: 70 W..90 W step 1 mW", "has 20001 values, over the limit of 1000"},
                                      {"block: 0..64 step 32", "out of range"},
                                      {"minimize: enrgy", R"(did you mean "energy")"},
                                      {"limits: {slowdown: 5}", R"(write "5 %")"},
                                      {"limits: {energy: 5 J}", "unknown key"},
                                      {"mix: {ime: 50 %}", "the shares add up to 50 %"},
                                      {"mix: {pdgemm: 100 %}", R"(pdgemm is not in the list under "kernel")"}}) {
    const std::string complaint = complaint_of([&, text = base + line] { std::ignore = configurations(text); });
    check_contains(complaint, "study.yaml:5: ");
    check_contains(complaint, message);
  }
  check_contains(complaint_of([&] {
                   std::ignore = configurations(base + "block: 1..200 step 1\npower_cap: 1 W..999 W step 1 W");
                 }),
                 "the lists multiply to 399600 configurations");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace joulecast::testing
