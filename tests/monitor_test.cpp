// The monitor as users link it, and as joulecast-kernel uses it, under the real mpirun.
#include <fmt/core.h>

#include <boost/test/unit_test.hpp>

#include "sim/io/csv_file.hpp"
#include "sim/io/runs_file.hpp"
#include "tests/support/complaint.hpp"
#include "tests/support/fake_nodes.hpp"

namespace joulecast::testing {
namespace {

using boost::test_tools::tolerance;

struct Fixture : Sandbox {
  /// Installs the library, and builds the program against that copy.
  void build(const std::string& file, const std::string& text) const {
    write(file, text);
    const Output output = run(fmt::format(
        "cmake --install '" JOULECAST_BIN
        "/..' --component monitor --prefix prefix && "
        "{} -Wall -Werror {} $(PKG_CONFIG_PATH=$PWD/prefix/lib/pkgconfig pkg-config --cflags --libs joulecast-monitor)",
        file.ends_with(".c") ? "mpicc -std=c99" : "mpicxx -std=c++11 -DOMPI_SKIP_MPICXX", file));
    BOOST_TEST_REQUIRE(output.status == 0, output.err);
  }

  /// The first block of this language in the manual.
  static std::string example(const std::string& language) {
    const std::string manual = read_file(JOULECAST_SOURCE "/docs/measuring.md");
    const std::size_t start = manual.find("```" + language + "\n") + 4 + language.size();
    return manual.substr(start, manual.find("```", start) - start);
  }

  [[nodiscard]] std::vector<MeasuredRun> runs() const { return parse_runs("runs.csv", read("runs.csv")); }
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(monitor_test, Fixture)

BOOST_AUTO_TEST_CASE(the_manuals_c_program_gets_each_nodes_energy) {
  build("example.c", example("c"));
  const RunningRapl first(*this, "sys-2", 100);
  const RunningRapl second(*this, "sys-3", 200, false);
  const Output output = run(two_node_launcher(*this) + " -np 2 --bind-to none ./a.out");
  BOOST_TEST_REQUIRE(output.status == 0, output.err);
  const std::vector<std::string> columns = {"region", "node", "time_s", "package_j", "dram_j"};
  const CsvFile table("energy.csv", read("energy.csv"), "region", columns);
  BOOST_TEST_REQUIRE(table.rows().size() == 2);
  for (int node = 0; const CsvFile::Row& row : table.rows()) {
    const auto number = [&](const char* column) { return table.number(row, column, 0, 1e9).value_or(-1); };
    BOOST_TEST(number("node") == node);
    BOOST_TEST(number("package_j") / number("time_s") == 100.0 * ++node, tolerance(0.1));
    BOOST_TEST(table.text(row, "dram_j").empty() == (node == 2));
  }
}

BOOST_AUTO_TEST_CASE(gpus_are_counted_once_for_a_node_and_have_a_timeline) {
  build("gpus.cpp", R"(
#include <joulecast/monitor.hpp>
#include <unistd.h>
#include <cstdio>
int main() {
  MPI_Init(nullptr, nullptr);
  int rank;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  joulecast::Monitor monitor;
  { joulecast::Monitor::Region region(monitor, "a"); sleep(2); }
  const joulecast_gpus_result a = monitor.gpu_result("a");
  if (rank == 0) std::printf("[%g, %d]\n", a.gpu_j / a.gpus[0].time_s, a.gpu_count);
  monitor.write("energy.csv");
  monitor.write_gpu_timeline("power.csv");
  return MPI_Finalize();
})");
  const Json seen = run("touch busy; " + fake_nvml(*this) + "mpirun -np 2 ./a.out").json();
  BOOST_TEST(seen[0].get<double>() == 300.0, tolerance(0.1));
  BOOST_TEST(seen[1] == 2);
  const std::vector<std::string> columns = {"gpu", "gpu_j", "time_s", "power_w"};
  const CsvFile regions("energy.csv", read("energy.csv"), "gpu_j", columns);
  BOOST_TEST(regions.number(regions.rows().back(), "gpu_j", 0, 1e9).value_or(0) == 100.0, tolerance(0.15));
  const CsvFile timeline("power.csv", read("power.csv"), "power_w", columns);
  BOOST_TEST(timeline.rows().size() >= 4);
  for (const CsvFile::Row& row : timeline.rows())
    BOOST_TEST(timeline.number(row, "power_w", 0, 1e9).value_or(0) == (timeline.text(row, "gpu") == "0" ? 250.0 : 50.0),
               tolerance(0.3));
}

BOOST_AUTO_TEST_CASE(ranks_of_one_node_count_it_once_and_a_region_adds_up) {
  build("regions.cpp", R"(
#include <joulecast/monitor.hpp>
#include <unistd.h>
#include <cstdio>
int main() {
  MPI_Init(nullptr, nullptr);
  int rank;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  joulecast::Monitor monitor;
  for (int turn = 0; turn < 2; ++turn) {
    { joulecast::Monitor::Region region(monitor, "a"); usleep(rank == 0 ? 500000 : 0); }
    usleep(500000);
  }
  const joulecast_result a = monitor.result("a");
  try { monitor.end("b"); } catch (const std::runtime_error& error) {
    if (rank == 1) std::printf("[%g, %g, %d, \"%s\"]\n%s\n", a.time_s, a.package_j, a.socket_count, monitor.meter().c_str(), error.what());
  }
  MPI_Finalize();
})");
  const RunningRapl rapl(*this, "sys", 100);
  const Output output = run("JOULECAST_SYSFS=sys mpirun --oversubscribe -np 2 ./a.out");
  BOOST_TEST_REQUIRE(output.status == 0, output.err);
  const Json result = Json::parse(output.out.substr(0, output.out.find('\n')));
  BOOST_TEST((result[0] >= 1 && result[0] < 1.5), result);
  BOOST_TEST(result[1].get<double>() / result[0].get<double>() == 100.0, tolerance(0.1));
  BOOST_TEST(result[2] == 1);
  BOOST_TEST(result[3] == "powercap");
  check_contains(output.out, "region \"b\" has not begun");
}

BOOST_AUTO_TEST_CASE(a_kernel_on_two_nodes_appends_one_row_with_the_energy_of_both) {
  const RunningRapl first(*this, "sys-2", 100);
  const RunningRapl second(*this, "sys-3", 200);
  const std::string command =
      two_node_launcher(*this) + " -np 2 --bind-to none joulecast-kernel pdgemm --n 3500 --runs runs.csv";
  BOOST_TEST_REQUIRE(run(command + " --regions regions.csv").status == 0);
  check_contains(run(command).out, "(measured by powercap)");
  BOOST_TEST_REQUIRE(runs().size() == 2);
  const MeasuredRun row = runs().front();
  BOOST_TEST(row.nodes == 2);
  BOOST_TEST(row.configuration.problem.n == 3500);
  BOOST_TEST((row.energies.package.value_or(Joules()) / row.window).value == 300.0, tolerance(0.15));
  BOOST_TEST((row.energies.dram.value_or(Joules()) / row.window).value == 30.0, tolerance(0.15));
  for (const char* part : {"\nallocation,0,0,", "\nsolve,1,0,"}) check_contains(read("regions.csv"), part);
}

BOOST_AUTO_TEST_CASE(one_node_without_a_meter_leaves_the_rows_energy_empty) {
  const RunningRapl first(*this, "sys-2", 100);
  const Output output =
      run(two_node_launcher(*this) + " -np 2 --bind-to none joulecast-kernel pdgesv --n 300 --runs runs.csv");
  check_contains(output.err, "the row has no energies; node 1: no energy meter works here");
  BOOST_TEST(!runs().at(0).energies.package);
}

BOOST_AUTO_TEST_CASE(a_row_that_cannot_be_added_is_printed_and_no_rank_hangs) {
  write("runs.csv", "kernel,precision,n,block,ranks,nodes,placement,time_s,window_s,package_j,dram_j\n");
  const Output output =
      run("timeout 60 mpirun -np 2 joulecast-kernel pdgesv --n 200 --grid 2x1 --runs runs.csv --regions r.csv");
  BOOST_TEST(output.status == 1);
  check_contains(output.err, "the column \"grid\" is missing");
  check_contains(output.err, ",pdgesv,double,200,64,2,1,");
}

BOOST_AUTO_TEST_CASE(a_run_that_the_model_could_not_describe_is_refused_before_it_starts) {
  const Output crowded =
      run("taskset -c 0 mpirun --oversubscribe --bind-to none -np 2 joulecast-kernel pdgesv --n 50 --runs runs.csv");
  BOOST_TEST(crowded.status == 2);
  check_contains(crowded.err, "2 ranks share fewer cores");
  check_contains(native(1, "ime --n 50 --runs runs.csv --placement 1+0+0+0+0").err, "one number for each");
  BOOST_TEST(!std::filesystem::exists(path("runs.csv")));
  write("notes.csv", "a,b\n1,2\n");
  check_contains(native(1, "ime --n 50 --runs notes.csv").err, "notes.csv:1: no header row");
  BOOST_TEST(read("notes.csv") == "a,b\n1,2\n");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace joulecast::testing
