// Schedule scenarios through the command line, with figures that can be checked on paper.
#include <fmt/core.h>

#include <boost/test/unit_test.hpp>

#include "tests/support/complaint.hpp"
#include "tests/support/schedules.hpp"

namespace joulecast::testing {
namespace {

constexpr double kwh = 3.6e6;
const auto close = boost::test_tools::tolerance(1e-7);

const std::string site =
    "jobs: log.swf\nprocessors_per_node: 1\njob_power: 300 W\nidle_power: 100 W\nstart: 2024-06-03\n";
const std::string clean_noon = R"(carbon: {daily: {"00:00": 500, "10:00": 100, "14:00": 500}, unit: g/kWh})"
                               "\n";

struct Fixture : Sandbox {
  [[nodiscard]] Json schedule(const std::string& trace, const std::string& scenario) const {
    write("log.swf", trace);
    return simulate(site + scenario);
  }

  [[nodiscard]] Json jobs(const std::string& policy) const {
    return read_table(read("results/study/" + policy + "/jobs.csv"));
  }
  [[nodiscard]] std::string summary() const { return read("results/study/summary.txt"); }

  void refuses(const std::string& scenario, const std::string& part) const {
    write("bad.yaml", "platform: marconi-a3\n" + scenario);
    const Output output = run("joulecast simulate bad.yaml");
    BOOST_TEST(output.status == 2);
    check_contains(output.err, part);
  }
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(schedule_test, Fixture)

BOOST_AUTO_TEST_CASE(the_sun_is_used_first_and_jobs_bear_their_share_of_the_rest) {
  // 400 W at the plug are 600 W with the PUE, and the grid gives 400 W of them.
  const Json row =
      schedule(swf_row(1, 0, 3600, 1, 3600),
               "nodes: 2\npolicy: fcfs\npue: 1.5\nsolar: 200 W\ncarbon: 500 g/kWh\nprice: -0.1 EUR/kWh\n")[0];
  for (const auto& [column, expected] : {std::pair("wall_j", 0.4 * kwh),
                                         {"job_j", 0.3 * kwh},
                                         {"idle_j", 0.1 * kwh},
                                         {"facility_j", 0.6 * kwh},
                                         {"carbon_kg", 0.2},
                                         {"cost", -0.04},
                                         {"idle_carbon_kg", 0.05},
                                         {"green_share", 1.0 / 3},
                                         {"utilisation", 0.5},
                                         {"peak_power_w", 400.0}}) {
    BOOST_TEST_CONTEXT(column) { BOOST_TEST(number(row, column) == expected, close); }
  }
  BOOST_TEST(number(jobs("fcfs")[0], "carbon_kg") == 0.15, close);
  BOOST_TEST(read("results/study/fcfs/jobs.csv")
                 .starts_with("job_id,workload_name,profile,submission_time,requested_number_of_resources,requested_"
                              "time,success,final_state,starting_time,execution_time,"
                              "finish_time,waiting_time,turnaround_time,stretch,allocated_resources,consumed_energy,"
                              "metadata,cost,carbon_kg\n"
                              "1,log,,0,1,3600,1,COMPLETED_SUCCESSFULLY,0,3600,3600,0,3600,1,0,1080000,\"\","));
}

BOOST_AUTO_TEST_CASE(an_idle_node_halts_is_off_and_boots_at_their_cost) {
  // The node idles for 600 s, halts for 10 s at 110 W, is off at 5 W until 3600 s, and boots for 100 s at 150 W.
  write(
      "site.yaml",
      "base: generic\nshutdown: {off_power: 5 W, halt_time: 10 s, halt_load: 1.1, boot_time: 100 s, boot_load: 1.5}\n");
  const Json rows = schedule(swf_row(1, 0, 1000, 1, 1000) + swf_row(2, 3600, 1000, 1, 1000),
                             "platform: site.yaml\nnodes: 1\npolicy: easy\nidle_shutdown: [10 min, none]\n");
  const double idle = 600 * 100 + 10 * 110 + 1990 * 5 + 100 * 150;
  BOOST_TEST(number(rows[0], "idle_j") == idle, close);
  BOOST_TEST(number(jobs("easy")[1], "starting_time") == 3700);
  // Both rows cover 4700 s.
  BOOST_TEST(number(rows[1], "idle_j") == 2700 * 100.0, close);
  BOOST_TEST(number(rows[1], "shutdown_saving_j") == 2700 * 100 - idle, close);
  BOOST_TEST(number(jobs("easy-2")[1], "starting_time") == 3600);
}

BOOST_AUTO_TEST_CASE(a_lone_job_moves_into_the_clean_hours_and_reaches_the_bound) {
  const Json rows = schedule(swf_row(1, 0, 4 * 3600, 2, 4 * 3600),
                             clean_noon + "nodes: 2\npolicy: least-carbon\nsuspend_cost: [none, 0 s]\n");
  for (const Json& row : rows) {
    BOOST_TEST(number(jobs(row["folder"])[0], "starting_time") == 10 * 3600);
    BOOST_TEST(number(row, "carbon_kg") == 0.2 * 10 * 0.5 + 0.6 * 4 * 0.1, close);
    BOOST_TEST(number(row, "carbon_bound_kg") == number(row, "carbon_kg"), close);
    BOOST_TEST(number(row, "carbon_saving_of_bound") == 1.0, close);
  }
  check_contains(
      summary(),
      "Against easy, least-carbon (no suspension) saves 640 g of CO2 (34.0 %); the mean wait grows by 10 h.");
  BOOST_TEST(
      number(schedule(swf_row(1, 0, 3600, 2, 3600), clean_noon + "nodes: 2\npolicy: least-carbon\nmax_delay: 8 h\n")[0],
             "max_wait_s") == 0);
  for (const Json& row : schedule(swf_row(1, 0, 3600, 1, 3600),
                                  "carbon: 400 g/kWh\nnodes: 2\npolicy: least-carbon\nsuspend_cost: [none, 0 s]\n"
                                  R"(solar: {"11:00": 600 W, "12:00": 0 W})")) {
    BOOST_TEST(number(row, "max_wait_s") == 11 * 3600);
  }
}

BOOST_AUTO_TEST_CASE(the_bound_shares_the_clean_hours_among_the_jobs) {
  // Two jobs of 3 h on the only node: 4 h are clean and 2 h are not. Idling is billed for easy's 6 h.
  const Json row = schedule(swf_row(1, 0, 3 * 3600, 1, 3 * 3600) + swf_row(2, 0, 3 * 3600, 1, 3 * 3600),
                            clean_noon + "nodes: 1\npolicy: easy\n")[0];
  BOOST_TEST(number(row, "carbon_bound_kg") == 0.1 * 6 * 0.5 + 0.2 * (4 * 0.1 + 2 * 0.5), close);
}

BOOST_AUTO_TEST_CASE(pooling_many_like_jobs_leaves_the_bound_as_it_is) {
  // 16 node hours fill the four cleanest hours, which are also the four in which easy runs them.
  std::string trace;
  for (int job = 1; job <= 57'600; ++job) trace += swf_row(job, 0, 1, 1, 1);
  std::string profile = "100";
  for (int time = 1; time < 24; ++time) profile += fmt::format(", {}", 100 + 10 * time);
  const Json row = schedule(
      trace,
      fmt::format("nodes: 4\npolicy: easy\nbounds: true\nmax_delay: 23 h\ncarbon: {{daily: [{}], unit: g/kWh}}\n",
                  profile))[0];
  BOOST_TEST(number(row, "carbon_bound_kg") == 4 * 0.3 * (0.1 + 0.11 + 0.12 + 0.13), close);
}

BOOST_AUTO_TEST_CASE(wide_jobs_that_are_put_off_leave_each_other_the_time_to_run) {
  const std::string trace = swf_row(1, 0, 36000, 6, 36000) + swf_row(2, 0, 36000, 6, 36000);
  for (const Json& row : schedule(trace, R"(carbon: {"10:00": 500 g/kWh, "22:00": 100 g/kWh})"
                                         "\nnodes: 10\npolicy: least-carbon\nsuspend_cost: [none, 60 s]\n")) {
    BOOST_TEST(row["late_jobs"] == 0);
  }
}

BOOST_AUTO_TEST_CASE(green_jobs_wait_for_the_window_and_others_are_suspended_for_them) {
  write("log.swf",
        "1 0 -1 43200 2 -1 -1 2 43200 -1 1 1 1 -1 1 -1 -1 -1\n2 60 -1 3600 1 -1 -1 1 3600 -1 1 1 1 -1 2 -1 -1 -1\n");
  // In Rome's summer, the window opens 10 h after the start, whatever the zone of the process is.
  write("study.yaml",
        "platform: marconi-a3\nnodes: 2\npolicy: green-window\ngreen_windows: 10:00-14:00\ntimezone: "
        "Europe/Rome\ngreen_queue: 2\nsuspend_cost: 60 s\n" +
            site);
  const Json row = run("TZ=Pacific/Auckland joulecast simulate study.yaml --format json").json()[0];
  const Json stints = read_table(read("results/study/green-window/stints.csv"));
  BOOST_TEST_REQUIRE(stints.size() == 3U);
  BOOST_TEST((stints[0]["finish_time"] == 36000 && stints[1]["starting_time"] == 36000 &&
              stints[2]["starting_time"] == 39600));
  BOOST_TEST((row["makespan_s"] == 43200 + 3600 + 60 && row["resumes"] == 1 &&
              jobs("green-window")[0]["waiting_time"] == 3600));
}

BOOST_AUTO_TEST_CASE(a_long_job_does_not_make_a_held_one_late) {
  const std::string trace = swf_row(1, 0, 3600, 4, 3600) + swf_row(2, 8 * 3600, 55 * 3600, 3, 55 * 3600);
  for (const Json& row : schedule(trace,
                                  "nodes: 4\npolicy: green-window\ngreen_windows: 10:00-14:00\ngreen_queue: "
                                  "all\nsuspend_cost: [none, 0 s]\n")) {
    BOOST_TEST(row["late_jobs"] == 0);
  }
}

BOOST_AUTO_TEST_CASE(under_a_flat_signal_least_carbon_is_easy) {
  std::ignore =
      schedule(random_swf(3, 2000, 16, 0.8), "carbon: 300 g/kWh\npolicy: [easy, least-carbon]\nsuspend_cost: 60 s\n");
  BOOST_TEST((jobs("easy") == jobs("least-carbon")));
}

BOOST_AUTO_TEST_CASE(kernel_jobs_take_what_a_sweep_predicts_and_get_idle_nodes) {
  const Json sweep = simulate("platform: harpertown\nkernel: pdgemm\nn: 3000\nranks: [4, 8]\n");
  const std::string list =
      "jobs:\n- {name: a, kernel: pdgemm, n: 3000, nodes: 2}\n- {name: b, kernel: pdgemm, n: 30000, nodes: 2}\n";
  const Json rows = simulate(
      "platform: harpertown\npolicy: [easy, green-window]\ngreen_windows: 10:00-14:00\ngreen_queue: b\n" + list);
  for (int i = 0; i < 2; ++i) {
    BOOST_TEST(number(rows[i], "makespan_s") == number(sweep[i], "time_s"), close);
    BOOST_TEST(number(rows[i], "job_j") == number(sweep[i], "wall_j"), close);
  }
  check_contains(summary(), "Rejected 1 job (memory");
  BOOST_TEST(simulate("policy: easy\njobs: {kernel: ime, n: 500, nodes: 1}\n")[0]["jobs"] == 1);
}

BOOST_AUTO_TEST_CASE(a_time_limit_does_not_get_a_job_more_nodes_on_which_it_is_slower) {
  const Json rows = simulate(
      "platform: taurus\npolicy: [easy, green-window]\ngreen_windows: 10:00-14:00\ngreen_queue: b\njobs:\n"
      "- {name: a, kernel: pdgesv, n: 200, nodes: 1, time_limit: 1 h}\n- {name: b, kernel: pdgemm, n: 900000, nodes: "
      "1}\n");
  BOOST_TEST(number(rows[1], "job_j") == number(rows[0], "job_j"), close);
}

BOOST_AUTO_TEST_CASE(a_cap_slows_the_jobs_of_a_trace_and_lowers_their_power) {
  const Json rows =
      schedule(swf_row(1, 0, 1000, 1, 1000, 0), "nodes: 1\npolicy: [easy, recorded]\npower_cap: [none, 90 W]\n");
  BOOST_TEST((rows[0]["makespan_s"] == 1000 && rows[2]["makespan_s"] > 1100 && rows[3]["makespan_s"] == 1000));
  BOOST_TEST((rows[2]["peak_power_w"] < 280 && rows[2]["peak_power_w"] > 100));
}

BOOST_AUTO_TEST_CASE(every_job_that_does_not_run_is_counted_with_its_reason) {
  const Json row = schedule(
      swf_row(1, 0, 10, 1, 10) + swf_row(2, 0, 10, 9, 10) + swf_row(3, 0, 10, 4, 10) + swf_row(4, 0, -1, 1, 10),
      "nodes: 4\npolicy: easy\npower_budget: 1 kW\n")[0];
  BOOST_TEST((row["jobs"] == 1 && row["rejected"] == 2 && row["skipped"] == 1 && row["cost"].is_null() &&
              row["green_share"].is_null()));
  BOOST_TEST(read("results/study/skipped.csv") ==
             "fate,folder,reason,jobs,first_line\nskipped,,no run time,1,4\nrejected,easy,over the power budget by "
             "itself,1,3\nrejected,easy,wider than the cluster,1,2\n");
  BOOST_TEST((jobs("easy").size() == 3U && jobs("easy")[1]["final_state"] == "REJECTED"));
}

BOOST_AUTO_TEST_CASE(measured_energy_is_used_and_a_shared_node_is_billed_once) {
  write("log.txt",
        "JobID|Submit|Start|Elapsed|NNodes|NCPUS|NodeList|ConsumedEnergyRaw\n"
        "=1+1|2024-01-01T00:00:00|2024-01-01T00:00:00|01:00:00|1|3|n1|1440000\n"
        "2|2024-01-01T00:00:00|2024-01-01T00:00:00|01:00:00|1|1|n1|1440000\n");
  const Json rows = simulate("jobs: log.txt\nidle_power: 100 W\npolicy: [recorded, easy]\n");
  for (const Json& row : rows) BOOST_TEST(number(row, "job_j") == 1440000.0, close);
  BOOST_TEST((rows[0]["peak_power_w"] == 400 && rows[0]["makespan_s"] == 3600 && rows[1]["makespan_s"] == 7200));
  BOOST_TEST(jobs("easy")[0]["job_id"] == "'=1+1");
  check_contains(summary(), "Jobs that shared nodes in the log");

  write("log.swf",
        "; MaxNodes: 1\n; MaxProcs: 4\n" + swf_row(1, 0, 3600, 1, 3600, 0) + swf_row(2, 0, 3600, 2, 3600, 0));
  const Json row = simulate("jobs: log.swf\npolicy: recorded\njob_power: 400 W\n")[0];
  BOOST_TEST(number(row, "job_j") == 0.3 * kwh, close);
  BOOST_TEST(number(row, "core_hour_inflation") == 8.0 / 3 - 1, close);
}

BOOST_AUTO_TEST_CASE(the_bundled_scenarios_run_and_the_papers_jobs_are_done_within_the_day) {
  const Json rows =
      run("joulecast simulate " JOULECAST_SOURCE "/scenarios/{green-windows,carbon-aware}.yaml --format json").json();
  int checked = 0;
  for (const Json& row : rows) {
    if (row["policy"] == "green-window")
      BOOST_TEST((row["jobs"] == 168 + 167 + 72 && row["makespan_s"] <= 86400 && row["cost_saving"] > 0));
    if (row["policy"] == "least-carbon")
      BOOST_TEST((row["carbon_saving_kg"] > 0 && row["carbon_kg"] >= row["carbon_bound_kg"] && row["late_jobs"] == 0));
    checked += row["policy"] == "green-window" || row["policy"] == "least-carbon" ? 1 : 0;
  }
  BOOST_TEST(checked == 4);
}

BOOST_AUTO_TEST_CASE(bad_input_names_its_line) {
  write("log.swf", swf_row(1, 0, 7200, 1, 7200));
  write("c.csv", "time,g/kWh\n2024-06-03 00:00,1\n2024-06-03 00:30,2\n");
  refuses("jobs: log.swf\npolicy: least-carbn\n",
          R"(bad.yaml:3: policy: unknown policy "least-carbn"; did you mean "least-carbon"?)");
  refuses("jobs: log.swf\npolicy: least-cost\n", "bad.yaml:3: policy: least-cost needs a line like \"price:");
  refuses("jobs: log.swf\npolicy: recorded\n", "bad.yaml:3: policy: these jobs have no start times");
  refuses("jobs: log.swf\npolicy: easy\ncarbon: c.csv\n", "bad.yaml:2: jobs: these jobs have no date");
  refuses("jobs: log.swf\npolicy: easy\nnodes: 10\nidle_power: 100 W\npower_budget: 900 W\n",
          "bad.yaml:6: power_budget: 10 nodes without a job draw up to 1 kW");
  refuses("jobs: none.swf\npolicy: easy\n", "bad.yaml:2: jobs: none.swf: cannot be read");
  refuses("jobs: [{kernel: pdgemm, n: 100}]\npolicy: easy\n", "bad.yaml:2: jobs: a job needs");
  refuses("jobs: log.swf\npolicy: easy\nnodes: 1..600 step 1\n", "over the limit of 500");
  refuses("policy: easy\n", "\"jobs\" is missing");
}

BOOST_AUTO_TEST_CASE(a_run_that_fails_or_is_stopped_keeps_the_earlier_results) {
  std::ignore = schedule(swf_row(1, 0, 7200, 1, 7200), "nodes: 1\npolicy: [fcfs, easy]\n");
  write("results/study/fcfs/notes.txt", "mine");
  const std::string list = "find results -type f | sort | xargs md5sum";
  const std::string before = run(list).out;
  write("c.csv", "time,g/kWh\n2024-06-03 00:00,1\n2024-06-03 00:30,2\n");
  write("study.yaml", "platform: generic\npolicy: easy\ncarbon: c.csv\n" + site);
  check_contains(run("joulecast simulate study.yaml").err,
                 "study.yaml:3: carbon: c.csv covers 2024-06-03 00:00 UTC to 2024-06-03 01:00 UTC");
  write("log.swf", random_swf(1, 300'000, 1000, 2));
  write("study.yaml", "platform: generic\npolicy: [fcfs, conservative]\n" + site);
  BOOST_TEST(run("joulecast simulate study.yaml & until compgen -G 'results/study/fcfs/*.part'; do sleep 0.05; done; "
                 "kill $!; wait $!")
                 .status == 128 + 15);
  BOOST_TEST(run(list).out == before);

  std::ignore = schedule(swf_row(1, 0, 7200, 1, 7200), "nodes: 1\npolicy: conservative\n");
  BOOST_TEST(run("cd results/study; echo */*").out == "conservative/jobs.csv fcfs/notes.txt\n");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace joulecast::testing
