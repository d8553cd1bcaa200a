// The choice of the best row, on made-up results and through the command.
#include "sim/sweep/choice.hpp"

#include <fmt/core.h>

#include <boost/test/unit_test.hpp>

#include "sim/sweep/mix.hpp"
#include "tests/support/complaint.hpp"
#include "tests/support/paper_platform.hpp"

namespace joulecast::testing {
namespace {

struct Fixture : PaperPlatform {
  /// On one node; `energy` is that of packages and DRAM, at constant power.
  void add(const std::string& kernel, int n, double cap, double time, double wall, double energy = 1) {
    Configuration run{{kernel, Precision::double_precision, n, default_block, {}}, 1, {4, 4}, {}};
    if (cap > 0) run.throttle.power_cap = Watts(cap);
    Result& result = results.emplace_back(Result{results.size(), {shared, run}, Fidelity::sampled, "ok"});
    Bill& bill = result.prediction.emplace().bill;
    bill.time = Seconds(time);
    bill.wall = Joules(wall);
    bill.package = Joules(energy);
    bill.peak_power = bill.package / bill.time;
    simulated.try_emplace(result.asked, result);
  }

  /// For each row: B is the best, t ties, x is over a limit.
  std::string marks(const Goal& goal) {
    for (Result& result : results) result.merit.reset();
    choose(results, simulated, goal);
    std::string text;
    for (const Result& result : results) {
      const Merit merit = result.merit.value_or(Merit());
      text += merit.within_limits ? ".Bt"[(merit.recommended ? 1 : 0) + (merit.tied ? 2 : 0)] : 'x';
    }
    return text;
  }

  [[nodiscard]] std::string advice(const std::string& scenario) const {
    std::ignore = simulate(scenario);
    return read("results/study/recommendation.txt");
  }

  std::shared_ptr<Platform> shared = std::make_shared<Platform>(platform);
  std::vector<Result> results;
  Simulated simulated;
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(choice_test, Fixture)

BOOST_AUTO_TEST_CASE(the_pareto_front_compares_rows_of_one_problem) {
  for (const auto& [kernel, n, time, wall] : {std::tuple("ime", 10, 1, 9),
                                              {"pdgesv", 10, 2, 5},
                                              {"ime", 10, 3, 5},
                                              {"ime", 10, 1, 10},
                                              {"pdgesv", 10, 2, 5},
                                              {"ime", 20, 9, 99},
                                              {"pdgemm", 10, 9, 99}}) {
    add(kernel, n, 0, time, wall);
  }
  marks({});
  std::string front;
  for (const Result& result : results) front += result.merit.value_or(Merit()).pareto ? '*' : '.';
  BOOST_TEST(front == "**..***");
}

BOOST_AUTO_TEST_CASE(each_objective_and_limit_picks_its_own_row) {
  add("ime", 10, 0, 10, 2000, 1000);  // 1.5 x 100 + 20 W at the plug
  add("ime", 10, 90, 12, 1400, 840);  // 125 W
  add("ime", 10, 70, 20, 1000, 800);  // 80 W
  add("ime", 10, 50, 40, 1200, 400);  // 35 W
  BOOST_TEST(marks({}) == "..B.");
  BOOST_TEST(marks({Objective::energy, {}, {}}) == "...B");
  BOOST_TEST(marks({Objective::time, {}, {}}) == "B...");
  BOOST_TEST(marks({Objective::edp, {}, {}}) == ".B..");
  BOOST_TEST(marks({Objective::wall, {Seconds(19), {}, {}}, {}}) == ".Bxx");
  BOOST_TEST(marks({Objective::time, {{}, Watts(124), {}}, {}}) == "xxB.");
  BOOST_TEST(marks({Objective::wall, {{}, {}, 0.2}, {}}) == ".Bxx");
  BOOST_TEST(marks({Objective::wall, {Seconds(15), Watts(100), {}}, {}}) == "xxxx");
}

BOOST_AUTO_TEST_CASE(leaders_within_the_models_error_tie_and_of_equal_rows_the_plain_one_wins) {
  add("ime", 10, 140, 10, 1000 - 1e-9);
  add("ime", 10, 0, 10, 1000);
  add("ime", 10, 90, 11, 1049);
  add("ime", 10, 70, 12, 1051);
  BOOST_TEST(marks({}) == "tBt.");
  shared->model_error = 0.02;
  BOOST_TEST(marks({}) == "tB..");
}

BOOST_AUTO_TEST_CASE(a_mix_weighs_kernels_by_their_node_time, *boost::unit_test::tolerance(1e-12)) {
  // The example of mix.hpp. The second kernel's job is a hundred times shorter, which must not matter.
  add("pdgemm", 10, 0, 100, 30000);
  add("pdgemm", 10, 90, 110, 26400);
  add("ime", 10, 0, 1, 100);
  add("ime", 10, 90, 1, 100);
  Goal goal{Objective::wall, {}, {{"pdgemm", 0.5}, {"ime", 0.5}}};
  const MixChoice mix = choose_for_mix(results, simulated, goal).at(0);
  BOOST_TEST(mix.best.value_or(9) == 1);
  BOOST_TEST((mix.settings[1].cost.time / mix.plain.time) == 1.05);
  BOOST_TEST((mix.settings[1].cost.wall / mix.plain.wall) == 364.0 / 400);
  goal.limits.slowdown = 0.07;  // holds for each job, not for their mean
  BOOST_TEST(choose_for_mix(results, simulated, goal).at(0).best.value_or(9) == 0);
}

BOOST_AUTO_TEST_CASE(the_saving_is_against_the_plain_run_even_where_that_is_no_row) {
  const std::string job = "kernel: ime\nn: 12000\nranks: 144\n";
  const Json plain = simulate(job)[0];
  const std::string text = advice(job + "placement: 12+12\npower_cap: [70 W, 85 W]\n");
  const Json rows = simulate(job + "placement: 12+12\npower_cap: [70 W, 85 W]\n");
  BOOST_TEST(rows.size() == 2);
  const Json& best = rows[number(rows[0], "wall_j") < number(rows[1], "wall_j") ? 0 : 1];
  BOOST_TEST(best["recommended"] == 1);
  check_contains(text, fmt::format("{:.1f} % less energy at the plug",
                                   100 * (1 - number(best, "wall_j") / number(plain, "wall_j"))));
  check_contains(text, "sbatch --nodes=6 --exclusive");
  check_contains(
      text,
      fmt::format(
          "--cpus-per-task=2 --cpu-bind=cores joulecast throttle --power-cap {:g}W -- joulecast-kernel ime --n 12000",
          number(best, "power_cap_w")));
}

BOOST_AUTO_TEST_CASE(slowdown_is_against_no_cap_even_where_that_is_no_row) {
  const std::string text =
      advice("kernel: pdgemm\nn: 6000\nranks: 48\npower_cap: [70 W, 75 W]\nlimits: {slowdown: 5 %}\n");
  check_contains(text, "No configuration meets the limits: the fastest takes");
  check_contains(text, "without cap and set clock");
}

BOOST_AUTO_TEST_CASE(the_srun_line_gives_the_placement_and_the_clock) {
  const std::string job = "platform: paper.yaml\nkernel: pdgesv\nn: 100\nranks: 10\n";
  check_contains(advice(job + "placement: 4+1\nfrequency: 1.2 GHz\nblock: 8\ngrid: 1x10\n"),
                 "srun --nodes=2 --ntasks=10 --distribution=plane=5 --threads-per-core=1 "
                 "--cpu-bind=cores --cpu-freq=1200000 joulecast-kernel pdgesv --n 100 --block 8 --grid 1x10");
  check_contains(advice(job + "placement: 1+3\n"), "--cpu-bind=map_ldom:0,1,1,1 joulecast-kernel");
}

BOOST_AUTO_TEST_CASE(a_search_skips_rows_and_finds_the_same_leaders) {
  const std::string rows =
      "platform: marconi-a3\nkernel: [ime, pdgesv]\nn: 7000\nranks: [4, 16, 64]\nplacement: [24+24, 8+8]\npower_cap: "
      "[none, 60 W..100 W step 20 W]\n";
  for (const char* goal : {"", "minimize: time\nlimits: {power: 400 W}", "minimize: edp",
                           "minimize: energy\nlimits: {slowdown: 30 %}", "limits: {time: 1 s}"}) {
    const Json all = simulate(rows + goal);
    const std::string expected = read("results/study/recommendation.txt");
    const Json searched = run("joulecast simulate study.yaml --best --format json").json();
    BOOST_TEST(read("results/study/recommendation.txt") == expected);
    int skipped = 0;
    for (std::size_t i = 0; i < all.size(); ++i) {
      skipped += searched[i]["status"] == "skipped: cannot be the best" ? 1 : 0;
      BOOST_TEST((searched[i]["time_s"].is_null() || searched[i]["time_s"] == all[i]["time_s"]));
    }
    BOOST_TEST(skipped >= 16, goal);
  }
}

BOOST_AUTO_TEST_CASE(a_search_keeps_the_limit_on_slowdown_where_it_skips_every_row_of_the_fastest_placement) {
  const std::string expected = advice(
      "kernel: pdgesv\nn: 8640\nranks: 48\nplacement: [24+24, 2+2]\npower_cap: 80 W..100 W step 5 W\nlimits: "
      "{slowdown: 10 %}\n");
  BOOST_TEST(run("joulecast simulate study.yaml --best --jobs 1").out.ends_with(expected));
  std::ignore = simulate("kernel: pdgesv\nn: 8640\nranks: [4, 16]\nlimits: {time: 10 ms}\n");
  check_contains(run("joulecast simulate study.yaml --best --jobs 1").out,
                 "a run without --best gives the nearest figures");
}

BOOST_AUTO_TEST_CASE(the_shipped_scenario_of_caps_picks_one_for_the_site) {
  const Output output = run("joulecast simulate '" JOULECAST_SOURCE "/scenarios/power-caps.yaml'");
  BOOST_TEST(output.status == 0);
  BOOST_TEST(output.out.ends_with(read("results/power-caps/recommendation.txt")));
  check_contains(output.out, "For the whole mix, set a cap of");
  check_contains(output.out, "The response of marconi-a3 to caps and clocks is assumed");
  check_contains(read("results/power-caps/mix.csv"), "\nmarconi-a3,,,ok,1,1,1,0,1,0,");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace joulecast::testing
