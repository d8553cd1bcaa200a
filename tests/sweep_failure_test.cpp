// Crashes and signals lose no finished row, and leave no process or file behind.
#include <boost/test/unit_test.hpp>

#include "sim/io/csv_file.hpp"
#include "tests/support/complaint.hpp"

namespace joulecast::testing {
namespace {

struct Fixture : Sandbox {
  /// Starts a sweep of a quick run, one that would take hours, and another quick one. Runs `action` during the second,
  /// with the process ids in $main and $worker. Returns the sweep's output and status.
  [[nodiscard]] Output disturb(const std::string& action) const {
    write("study.yaml", "platform: marconi-a3\nkernel: pdgesv\nn: [100, 150000, 200]\nblock: 2\nranks: 144\n");
    return run(R"sh(
      set -m
      joulecast simulate study.yaml --fidelity full --jobs 1 --format csv &
      main=$!
      set +m
      for _ in $(seq 600); do worker=$(pgrep -P $main -f n=150000) && break; sleep 0.1; done
      sleep 0.5
    )sh" + action +
               R"sh(
      wait $main 2>/dev/null
      status=$?
      alive() { ps -o stat= -p $worker | grep -qv Z; }
      for _ in $(seq 50); do alive && sleep 0.1; done
      alive && kill -KILL $worker && exit 99
      exit $status
    )sh");
  }

  void check_nothing_lost_or_left(int rows) const {
    const std::string results = read("results/study/results.csv");
    BOOST_TEST(std::ranges::count(results, '\n') == 1 + rows);
    check_contains(results, "\npdgesv,double,100,2,12x12,144,3,24+24,,,ok,");
    BOOST_TEST(run("ls -A tmp results/study | grep -vE "
                   "'^$|:$|^(results|nodes|sockets).csv$|^(failures.log|report.html|recommendation.txt)$'")
                   .out == "");
  }
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(sweep_failure_test, Fixture)

BOOST_AUTO_TEST_CASE(ctrl_c_keeps_the_finished_rows) {
  const Output output = disturb("kill -INT -- -$main");
  BOOST_TEST(output.status == 130);
  check_contains(output.err, "Interrupted after 1 of 3");
  BOOST_TEST(output.out == read("results/study/results.csv"));
  check_nothing_lost_or_left(1);
}

BOOST_AUTO_TEST_CASE(a_batch_systems_sigterm_does_too) {
  BOOST_TEST(disturb("kill -TERM -- -$main").status == 143);
  check_nothing_lost_or_left(1);
}

BOOST_AUTO_TEST_CASE(even_sigkill_takes_the_workers_along) {
  BOOST_TEST(disturb("kill -KILL $main").status == 137);
  check_nothing_lost_or_left(1);
}

BOOST_AUTO_TEST_CASE(a_crashed_worker_costs_its_own_row_only_and_simgrid_is_not_heard) {
  const Output output = disturb("kill -SEGV $worker");
  BOOST_TEST(output.status == 1);
  check_contains(output.out, ",failed: the worker crashed (Segmentation fault),");
  check_contains(output.out, "\npdgesv,double,200,2,12x12,144,3,24+24,,,ok,");
  BOOST_TEST(output.err ==
             "1 of 3 runs failed; their rows say why, and results/study/failures.log has the details\n"
             "Wrote results/study/report.html, and the tables beside it\n");
  check_contains(read("results/study/failures.log"), "Segmentation fault");
  check_nothing_lost_or_left(3);
}

BOOST_AUTO_TEST_CASE(an_interrupted_sweep_recommends_nothing_and_leaves_no_earlier_report) {
  BOOST_TEST(simulate("kernel: ime\nn: 10\nranks: 1\n")[0]["recommended"] == 1);
  const CsvFile rows("output", disturb("kill -INT -- -$main").out, "recommended",
                     std::vector<std::string>{"recommended"});
  BOOST_TEST(!rows.rows().empty());
  for (const CsvFile::Row& row : rows.rows()) BOOST_TEST(rows.text(row, "recommended").empty());
  BOOST_TEST(run("ls results/study").out == "nodes.csv\nresults.csv\nsockets.csv\n");
}

BOOST_AUTO_TEST_CASE(a_mistake_in_the_scenario_leaves_earlier_results_alone) {
  BOOST_TEST(simulate("kernel: ime\nn: 10\nranks: 1\n").size() == 1);
  const std::string earlier = read("results/study/results.csv");
  write("study.yaml", "kernel: what\n");
  BOOST_TEST(run("joulecast simulate study.yaml").status == 2);
  BOOST_TEST(read("results/study/results.csv") == earlier);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace joulecast::testing
