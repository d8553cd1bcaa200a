// What the commands print and write.
#include <fmt/core.h>

#include <boost/algorithm/string.hpp>
#include <boost/test/unit_test.hpp>
#include <map>

#include "tests/support/complaint.hpp"
#include "tests/support/paper_platform.hpp"

namespace joulecast::testing {
namespace {

using Row = std::map<std::string, std::string>;

/// For tables without quoted cells.
std::vector<Row> read_csv(const std::string& text) {
  const auto split = [](const std::string& whole, const char* separator) {
    std::vector<std::string> parts;
    return boost::split(parts, whole, boost::is_any_of(separator));
  };
  const auto lines = split(boost::trim_copy(text), "\n");
  const auto columns = split(lines.front(), ",");
  std::vector<Row> rows(lines.size() - 1);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const auto cells = split(lines[i + 1], ",");
    for (std::size_t j = 0; j < columns.size(); ++j) rows[i][columns[j]] = cells.at(j);
  }
  return rows;
}

double sum(const std::vector<Row>& rows, const std::string& column) {
  double total = 0;
  for (const Row& row : rows) total += std::stod(row.at(column));
  return total;
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(commands_test, Sandbox)

BOOST_AUTO_TEST_CASE(the_quickstart_prints_a_table_from_any_folder) {
  const Output output = run("joulecast simulate '" JOULECAST_SOURCE "/scenarios/quickstart.yaml'");
  BOOST_TEST(output.status == 0);
  for (const char* part : {"time (s)", "power (W)", "energy (J)", "Predicted, not measured", "are assumed"}) {
    check_contains(output.out, part);
  }
  const auto rows = read_csv(read("results/quickstart/results.csv"));
  BOOST_TEST(rows.size() == 8);
  for (const Row& row : rows) BOOST_TEST(row.at("status") == "ok");
}

BOOST_AUTO_TEST_CASE(csv_output_is_the_results_file_and_has_the_fixed_columns) {
  write("study.yaml",
        "platform: marconi-a3\nkernel: [ime, pdgemm]\nn: 300\nranks: 4\npower_cap: 90 W\nfrequency: 1800 MHz\n");
  const Output output = run("joulecast simulate study.yaml --format csv -o out");
  BOOST_TEST(output.out == read("out/study/results.csv"));
  BOOST_TEST(output.out.starts_with(
      "kernel,precision,n,block,grid,ranks,nodes,placement,power_cap_w,frequency_ghz,status,time_s,energy_j,package_j,"
      "dram_j,gpu_j,static_j,dynamic_j,wall_j,mean_power_w,peak_power_w,gflops,gflops_per_w,sampling_error,pareto,"));
  check_contains(output.out, "\nime,double,300,,2x2,4,1,24+24,90,1.8,ok,");
}

BOOST_AUTO_TEST_CASE(nodes_and_sockets_add_up_to_the_row) {
  const Json row = simulate("kernel: ime\nn: 2000\nranks: 64\nplacement: 24+0\n")[0];
  const auto nodes = read_csv(read("results/study/nodes.csv"));
  const auto sockets = read_csv(read("results/study/sockets.csv"));
  BOOST_TEST_REQUIRE(nodes.size() == 3);
  BOOST_TEST_REQUIRE(sockets.size() == 6);
  const auto close = boost::test_tools::tolerance(1e-9);
  BOOST_TEST(sum(nodes, "wall_j") == row["wall_j"].get<double>(), close);
  BOOST_TEST(sum(sockets, "package_j") == row["package_j"].get<double>(), close);
  BOOST_TEST(sum(sockets, "dram_j") == row["dram_j"].get<double>(), close);
  BOOST_TEST(sockets[4].at("socket_ranks") == "16");
  BOOST_TEST(std::stod(sockets[1].at("package_j")) == marconi().power.idle.value * row["time_s"].get<double>(), close);
  BOOST_TEST(sockets[1].at("mean_clock_ghz").empty());
}

BOOST_AUTO_TEST_CASE(a_configuration_that_cannot_run_gets_a_row_that_says_why) {
  write("study.yaml", "platform: marconi-a3\nkernel: ime\nn: [100, 1000000]\nranks: [4, 6]\npower_cap: [none, 20 W]\n");
  const Output output = run("joulecast simulate study.yaml --format json");
  BOOST_TEST(output.status == 0);
  const Json rows = output.json();
  BOOST_TEST(rows[0]["status"] == "ok");
  check_contains(rows[1]["status"], fmt::format("cap: must be above the {:g} W", marconi().power.awake.value));
  check_contains(rows[2]["status"], "rank count: ime needs a square number of ranks such as 4 or 9");
  check_contains(rows[4]["status"], "memory: needs 7451 GiB on a node");
  for (const char* column : {"time_s", "energy_j", "gpu_j", "pareto"}) BOOST_TEST(rows[4][column].is_null());
  check_contains(run("joulecast simulate study.yaml").out, "memory: needs");
  check_contains(simulate("kernel: ime\nn: 2000000\nranks: 16384\n", "execute")[0]["status"],
                 "the computer that executes it");
}

BOOST_AUTO_TEST_CASE(plain_smpirun_as_export_prints_it_gives_the_same_energy) {
  for (const std::string kernel : {"ime", "pdgesv", "pdgemm"}) {
    const Output exported =
        run("joulecast export marconi-a3 --ranks 16 --placement 4+4 -o smpi --n 600 --kernel " + kernel);
    BOOST_TEST_REQUIRE(exported.out.starts_with("smpirun "));
    const Output plain = run(exported.out);
    BOOST_TEST(plain.status == 0);
    BOOST_TEST(plain.err == "");
    check_contains(plain.out, "(passed)");
    const Json row = simulate("n: 600\nranks: 16\nplacement: 4+4\nkernel: " + kernel, "execute")[0];
    BOOST_TEST(std::stod(plain.out.substr(plain.out.find("energy_j") + 8)) == row["energy_j"].get<double>(),
               boost::test_tools::tolerance(1e-8));
  }
}

BOOST_AUTO_TEST_CASE(smpirun_with_other_ranks_or_hosts_is_refused) {
  const std::string command = run("joulecast export marconi-a3 --ranks 4 --placement 2+2 --n 50 -o smpi").out;
  const Output more = run(boost::replace_first_copy(command, "-np 4", "-np 9"));
  BOOST_TEST(more.status == 2);
  check_contains(more.err, "export it with --ranks 9");
  write("smpi/hostfile", "node-0-socket-0\n");
  check_contains(run(command).err, "rank 2 must run on node-0-socket-1");
}

BOOST_AUTO_TEST_CASE(platforms_lists_and_shows_each_value_with_its_standing) {
  check_contains(run("joulecast platforms").out, "marconi-a3");
  const std::string shown = run("joulecast platforms marconi-a3 | tr -s ' '").out;
  check_contains(shown, "socket.tdp 150 W assumed");
  check_contains(shown, "clock.base 2.1 GHz published");
  check_contains(shown, "GB/s measured DRAM bandwidth");
  check_contains(shown, "95 % interval: ");
}

BOOST_AUTO_TEST_CASE(a_row_outside_the_calibrated_range_says_so) {
  const Json rows = simulate("kernel: ime\nn: 20000\nranks: [49, 64]\n");
  BOOST_TEST(rows[0]["extrapolated"] == 1);
  BOOST_TEST(rows[1]["extrapolated"] == 0);
  check_contains(run("joulecast simulate study.yaml").out, "fitted on 64 to 256 ranks");
}

BOOST_AUTO_TEST_CASE(a_terminal_gets_a_bar_with_the_time_left) {
  write("study.yaml", "platform: marconi-a3\nkernel: ime\nn: [1000, 1001, 1002]\nranks: 16\n");
  const Output output = run("script -qec 'joulecast simulate study.yaml --jobs 1 --fidelity full' /dev/null");
  check_contains(output.out, "] 1/3, about ");
  check_contains(output.out, " s left");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace joulecast::testing
