#include "sim/sweep/scenario.hpp"

#include <boost/test/unit_test.hpp>

#include "sim/io/values.hpp"
#include "sim/sweep/results.hpp"
#include "tests/support/programs.hpp"

namespace joulecast::testing {
namespace {

struct Fixture : Sandbox {
  [[nodiscard]] std::vector<Configuration> configurations(const std::string& text) const {
    write("study.yaml", text);
    std::vector<Configuration> all;
    for (const Case& each : read_scenario(path("study.yaml"))) all.push_back(each.configuration);
    return all;
  }
};

Result result_of(const std::string& kernel, int n, double time, double wall) {
  Result result{0, {}, Fidelity::sampled, "ok"};
  result.asked.configuration.problem = {kernel, Precision::double_precision, n, default_block, {}};
  Bill& bill = result.prediction.emplace().bill;
  bill.time = Seconds(time);
  bill.wall = Joules(wall);
  return result;
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(scenario_test, Fixture)

BOOST_AUTO_TEST_CASE(the_papers_campaign_has_72_runs) {
  BOOST_TEST(read_scenario(JOULECAST_SOURCE "/scenarios/marconi-solvers.yaml").size() == 72);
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
}

BOOST_AUTO_TEST_CASE(the_pareto_front_compares_rows_of_one_problem) {
  std::vector<Result> results = {result_of("ime", 10, 1, 9),    result_of("pdgesv", 10, 2, 5),
                                 result_of("ime", 10, 3, 5),    result_of("ime", 10, 1, 10),
                                 result_of("pdgesv", 10, 2, 5), result_of("ime", 20, 9, 99),
                                 result_of("pdgemm", 10, 9, 99)};
  mark_pareto_front(results);
  std::string marks;
  for (const Result& result : results) marks += result.pareto.value_or(false) ? '*' : '.';
  BOOST_TEST(marks == "**..***");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace joulecast::testing
