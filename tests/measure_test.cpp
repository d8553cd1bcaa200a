// joulecast measure, on counters that run at a known power.
#include <fmt/core.h>
#include <boost/test/unit_test.hpp>

#include "sim/io/runs_file.hpp"
#include "tests/support/complaint.hpp"
#include "tests/support/fake_nodes.hpp"

namespace joulecast::testing {
namespace {

using boost::test_tools::tolerance;

struct Fixture : Sandbox {
  [[nodiscard]] Output measure(const std::string& arguments) const {
    return run("JOULECAST_SYSFS=sys joulecast measure -o m.json " + arguments);
  }
  [[nodiscard]] Json written() const { return Json::parse(read("m.json")); }
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(measure_test, Fixture)

BOOST_AUTO_TEST_CASE(energy_is_split_by_domain_and_into_static_and_dynamic) {
  const RunningRapl rapl(*this, "sys", 100);
  check_contains(measure("--idle-power 40W -- sleep 1.5").err, "meter    powercap");
  const Json result = written();
  const double time = result["time_s"];
  const double energy = result["energy_j"];
  BOOST_TEST(result["package_j"].get<double>() == 100 * time, tolerance(0.1));
  BOOST_TEST(energy == result["package_j"].get<double>() + result["dram_j"].get<double>(), tolerance(1e-12));
  BOOST_TEST(result["static_j"].get<double>() == 40 * time, tolerance(0.05));
  BOOST_TEST(energy == result["static_j"].get<double>() + result["dynamic_j"].get<double>(), tolerance(1e-12));
  BOOST_TEST(result["gpu_j"].is_null());

  BOOST_TEST(result["timeline"].size() >= 5);
  double integral = 0;
  for (double before = 0; const Json& point : result["timeline"]) {
    const double now = point["time_s"];
    integral += (point["package_w"].get<double>() + point["dram_w"].get<double>()) * (now - std::exchange(before, now));
  }
  BOOST_TEST(integral == energy, tolerance(1e-9));
}

BOOST_AUTO_TEST_CASE(idle_power_is_measured_beforehand_unless_the_node_is_busy) {
  const RunningRapl rapl(*this, "sys", 100, false);
  if (const Output output = measure("-- sleep 1"); contains(output.err, "was busy")) {
    BOOST_TEST_MESSAGE("this machine is busy by itself");
  } else {
    BOOST_TEST(written()["idle_power_w"].get<double>() == 100.0, tolerance(0.1));
  }
  const Output busy =
      run("timeout 20 sh -c 'while :; do :; done' & JOULECAST_SYSFS=sys joulecast measure -o m.json -- true; kill $!");
  check_contains(busy.err, "give --idle-power");
  BOOST_TEST(written()["static_j"].is_null());
  BOOST_TEST(written()["dram_j"].is_null());
}

BOOST_AUTO_TEST_CASE(without_a_meter_the_command_still_runs_and_no_energy_is_zero) {
  const Output output = measure(R"(-- sh -c 'printf "%s|" "$@"; exit 7' sh '[a,b]' '' -- -o)");
  BOOST_TEST(output.status == 7);
  BOOST_TEST(output.out == "[a,b]||--|-o|");
  check_contains(output.err, "energy   not measured");
  for (const char* key : {"energy_j", "package_j", "dram_j", "gpu_j", "static_j"})
    BOOST_TEST(written().at(key).is_null());
  BOOST_TEST(written()["time_s"] > 0);
}

BOOST_AUTO_TEST_CASE(each_gpu_has_its_energy_and_a_timeline_and_is_part_of_the_sum) {
  const RunningRapl rapl(*this, "sys", 100);
  const std::string command = fake_nvml(*this) + "JOULECAST_SYSFS=sys joulecast measure -o m.json --idle-power 40W -- ";
  check_contains(run(command + "sh -c 'sleep 1.5; touch busy; sleep 2'").err, "gpu 1");
  const Json result = written();
  const double time = result["time_s"];
  BOOST_TEST(number(result, "gpu_j") == 100 * time + 200 * 2, tolerance(0.1));
  BOOST_TEST(number(result, "gpu_static_j") == 100 * time, tolerance(0.1));
  BOOST_TEST(
      number(result, "energy_j") == number(result, "package_j") + number(result, "dram_j") + number(result, "gpu_j"),
      tolerance(1e-12));
  BOOST_TEST(number(result, "energy_j") == number(result, "static_j") + number(result, "dynamic_j"), tolerance(1e-12));
  const Json& gpu = result["gpus"][0];
  BOOST_TEST(number(gpu["timeline"].front(), "power_w") == 50.0, tolerance(0.25));
  BOOST_TEST(number(gpu, "peak_power_w") == 250.0, tolerance(0.25));
  double integral = 0;
  for (double before = 0; const Json& point : gpu["timeline"]) {
    const double now = point["time_s"];
    integral += number(point, "power_w") * (now - std::exchange(before, now));
  }
  BOOST_TEST(integral == number(gpu, "gpu_j"), tolerance(1e-9));

  check_contains(run(command + "sleep 0.3").err, "gpu      not measured: that takes a command of a second or more");
  const Output lost = run(command + "touch lost");
  check_contains(lost.err, "gpu      not measured: NVML's nvmlDeviceGetTotalEnergyConsumption says: GPU is lost");
  BOOST_TEST((lost.status == 0 && written()["gpu_j"].is_null() && written()["package_j"].is_number()));
}

BOOST_AUTO_TEST_CASE(the_gpu_probe_checks_its_answers_and_takes_power_between_steps_of_the_counter,
                     *boost::unit_test::precondition([](auto /*test*/) {
                       return std::filesystem::exists(JOULECAST_BIN "/gpu-probe-on-host");
                     })) {
  const std::string probe = fake_nvml(*this) + "gpu-probe-on-host ";
  BOOST_TEST(run(probe + "node").json()["values"] ==
             (Json{{"gpu.per_node", 2}, {"gpu.memory", 1U << 30U}, {"gpu.single_speedup", 2}, {"gpu.tdp", 300}}));
  for (const char* what :
       {"idle", "gpu-copy --n 8", "gpu-stream --n 1000", "gpu-gemm --n 30", "spmv --n 12 --stencil 27", "cg --n 2"}) {
    const Output output =
        run(fmt::format("{}{} --time 0.5s --placement 1+0 --runs gpu.csv && touch -d '1 hour ago' busy", probe, what));
    BOOST_TEST(output.status == 0, output.err);
  }
  const std::vector<MeasuredRun> runs = parse_runs("gpu.csv", read("gpu.csv"));
  BOOST_TEST_REQUIRE(runs.size() == 6);
  for (const MeasuredRun& each : runs)
    BOOST_TEST((each.energies.gpu.value_or(Joules()) / each.window).value == (each.drives_gpus() ? 250.0 : 50.0),
               tolerance(0.1));
  BOOST_TEST(run("joulecast validate a30-cluster gpu.csv --format json").json()["runs"].size() == 6);
  BOOST_TEST(run("gpu-probe-on-host node").json()["values"]["gpu.per_node"] == 3);
  check_contains(run(probe + "cg --n 300").err, "GiB on the GPU, which has 1 GiB");
}

BOOST_AUTO_TEST_CASE(a_signal_reaches_the_command_and_the_result_is_still_written) {
  BOOST_TEST(measure("-- sh -c 'kill -TERM $PPID; exec sleep 60'").status == 143);
  BOOST_TEST(written()["exit_status"] == 143);
  BOOST_TEST(measure(R"(-- sh -c 'trap "kill \$!; exit 5" USR1; sleep 60 & kill -USR1 $PPID; wait')").status == 5);
}

BOOST_AUTO_TEST_CASE(mistakes_are_found_before_the_command_runs) {
  for (const char* arguments :
       {"-o tmp -- touch ran", "--idle-power 40 -- touch ran", "touch ran", "--", "-- ./absent"}) {
    BOOST_TEST(run(std::string("joulecast measure ") + arguments).status == 2, arguments);
  }
  BOOST_TEST(!std::filesystem::exists(path("ran")));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace joulecast::testing
