// Runs files, likwid's output and ping-pong logs.
#include "calib/fit/measurement_files.hpp"

#include <boost/algorithm/string/replace.hpp>
#include <boost/test/unit_test.hpp>

#include "sim/io/runs_file.hpp"
#include "tests/support/complaint.hpp"

namespace joulecast::testing {
namespace {

const std::string header =
    "run,kernel,precision,n,block,ranks,nodes,placement,time_s,time_resolution_s,window_s,package_j,dram_j\n";
const std::string rows =
    "a,pdgesv,single,8640,24,64,2,16+16,12.5,0.1,14,1365.8,\nb,ime,double,5280,,100,3,24+24,3,1,3,1351.4,157.9\n";

struct Fixture : Sandbox {
  [[nodiscard]] std::vector<MeasuredRun> runs_of(const std::string& text, const std::string& prefix = "") const {
    write("runs.csv", text);
    return read_measurements({prefix + path("runs.csv").string()});
  }
  void check_refused(const std::string& text, const std::string& message) const {
    check_contains(complaint_of([&] { return runs_of(text); }), message);
  }
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(measurement_files_test, Fixture, *boost::unit_test::tolerance(1e-9))

BOOST_AUTO_TEST_CASE(an_empty_cell_was_not_measured) {
  const MeasuredRun run = runs_of(header + rows).at(0);
  BOOST_TEST((run.configuration.problem == Problem{"pdgesv", Precision::single_precision, 8640, 24, {8, 8}}));
  BOOST_TEST(run.window.value == 14.0);
  BOOST_TEST(run.energies.package.value_or(Joules()).value == 1365.8);
  BOOST_TEST(!run.energies.dram);
}

BOOST_AUTO_TEST_CASE(a_file_as_a_spreadsheet_saves_it_reads_the_same) {
  const std::string clean = runs_text(runs_of(header + rows));
  std::string german = boost::replace_all_copy(boost::replace_all_copy(header + ";;\n" + rows, ",", ";"), ".", ",");
  boost::replace_all(german, "\n", "\r\n");
  boost::replace_all(german, "time_s", "\"Time_S\"");
  BOOST_TEST(runs_text(runs_of("\xEF\xBB\xBFMessungen;;\r\n\r\n" + german)) == clean);
  BOOST_TEST(runs_text(runs_of(boost::replace_all_copy(header + rows, ",", "\t"))) == clean);
  BOOST_TEST(runs_text(runs_of(header + boost::replace_all_copy(rows, "\nb", "NA\n" + header + "b"))) == clean);
  BOOST_TEST(runs_text(runs_of(clean)) == clean);
}

BOOST_AUTO_TEST_CASE(faults_name_their_line_and_cause) {
  const auto changed = [](const char* from, const char* to) {
    return boost::replace_first_copy(header + rows, from, to);
  };
  check_refused(changed("package_j", "pakage_j"),
                R"(runs.csv:1: unknown column "pakage_j"; did you mean "package_j"?)");
  check_refused(changed("placement", "where"), R"(runs.csv:1: the column "placement" is missing)");
  check_refused(changed("ime,", "lu,"), "runs.csv:3: unknown kernel \"lu\"");
  check_refused(changed("12.5", "fast"), "runs.csv:2: time_s: \"fast\" is not a number");
  check_refused(changed("12.5", "12,5"), "runs.csv:2: the row has 14 cells and the header 13");
  check_refused(changed("1365.8", "\"1,365\""), "runs.csv:2: package_j: \"1,365\" may have a thousands separator");
  check_refused(changed(",64,2,", ",64,1,"), "runs.csv:2: 64 ranks placed 16+16 need 2 nodes, not 1");
  check_refused(changed("0.1,14", "0.1,9"), "runs.csv:2: window_s is shorter than time_s");
  check_refused(changed("8640", ""), "runs.csv:2: n is empty");
  check_refused("kernel;n;ranks;placement;time_s\nime;100;1;1;1,250\n",
                "runs.csv:2: time_s: \"1,250\" may have a thousands");
  check_refused(header, "has a header and no runs");
  check_contains(complaint_of([] { read_measurements({"/dev/zero"}); }), "over the limit of 20 MB");
}

BOOST_AUTO_TEST_CASE(a_row_is_appended_in_the_files_own_columns) {
  const std::vector<MeasuredRun> two = runs_of(header + rows);
  write("mine.csv", "note,dram_j,package_j,window_s,time_s,placement,nodes,ranks,block,n,precision,kernel");
  append_runs(path("mine.csv"), std::span(two).last(1));
  check_contains(read("mine.csv"), "kernel\n,157.9,1351.4,3,3,24+24,3,100,,5280,double,ime\n");
}

BOOST_AUTO_TEST_CASE(likwid_gives_a_counted_run_drawn_or_as_csv) {
  const std::string drawn = R"(output of the program
| Event | Counter | n1:0:0 | n1:1:1 | n1:2:40 |
| Runtime (RDTSC) [s] | TSC | 99 | 99 | 99 |
+--------+
| Metric | n1:0:0 | n1:1:1 | n1:2:40 |
+--------+
| Runtime (RDTSC) [s] | 10 | 10 | 8 |
| Energy [J] | 1000 | 0 | 9e2 |
| Energy DRAM [J] | 100 | - | 50 |
| DP [MFLOP/s] | 100 | 200 | 1000 |
| AVX DP [MFLOP/s] | 7 | 7 | 7 |
| Memory data volume [GBytes] | 30 | nan | 12 |
| Metric | Sum | Min | Max |
| Energy [J] STAT | 1900 | 0 | 1000 |
)";
  std::string csv = boost::replace_all_copy(boost::replace_all_copy(drawn, " |\n", ",,\n"), " | ", ",");
  boost::replace_all(csv, "| ", "");
  for (const std::string& text : {drawn, csv}) {
    const std::vector<MeasuredRun> runs = runs_of(text);
    BOOST_TEST_REQUIRE(runs.size() == 1);
    BOOST_TEST(runs[0].time.value == 10.0);
    BOOST_TEST(runs[0].flops.value == 11e9);
    BOOST_TEST(runs[0].dram_bytes.value == 42e9);
    BOOST_TEST(runs[0].energies.package.value_or(Joules()).value == 1900.0);
    BOOST_TEST(runs[0].configuration.ranks == 3);
    BOOST_TEST(Layout(3, runs[0].configuration.placement).busy_sockets() == 2);
  }
  check_refused(boost::replace_all_copy(drawn, "DP [", "Other ["), "measure with -g MEM_DP");
  check_refused(boost::replace_first_copy(drawn, "9e2", "x"), "runs.csv:8: \"x\" is not a number");
}

BOOST_AUTO_TEST_CASE(ping_pong_logs_give_one_way_times_on_the_link_that_is_named_or_evident) {
  const std::string osu = "# OSU MPI Latency Test v7.0\n# Size  Latency (us)\n0  1.10\n4096   3.25\n";
  const std::string imb =
      "# Benchmarking PingPong\n #bytes #repetitions t[usec] Mbytes/sec\n 0 1000 0.35 0.00\n 64 1000 0.40 160.00\n"
      "# Benchmarking Allreduce\n #bytes #repetitions t_min[usec]\n 8 1000 9.99\n";
  BOOST_TEST(runs_of(osu).at(1).time.value == 3.25e-6);
  BOOST_TEST(runs_of(osu).at(1).nodes == 2);
  BOOST_TEST((runs_of(osu, "between_sockets=").at(0).configuration.placement == Placement{1, 1}));
  BOOST_TEST(runs_of(imb).size() == 2);
  BOOST_TEST(runs_of(imb).at(1).time.value == 0.4e-6);
  BOOST_TEST((runs_of(imb).at(1).configuration.placement == Placement{2}));
  check_refused("# OSU MPI Bandwidth Test v7.0\n1 2.5\n", "has no table of osu_latency");
  check_refused(osu + "8192\n", "runs.csv:5: the row has a size and no time");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace joulecast::testing
