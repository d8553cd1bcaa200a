// The meters, on sysfs trees that the tests make, on the real perf_event and on the real PAPI.
#include <fmt/core.h>
#include <sde_lib.h>
#include <unistd.h>

#include <boost/test/unit_test.hpp>
#include <cstdlib>
#include <list>
#include <random>
#include <thread>

#include "calib/meters/energy_log.hpp"
#include "tests/support/complaint.hpp"
#include "tests/support/fake_nodes.hpp"

namespace joulecast::testing {
namespace {

using boost::test_tools::tolerance;
constexpr Seconds never(1e6);

struct Fixture : Sandbox {
  Fixture() { setenv("JOULECAST_SYSFS", path("sys").c_str(), 1); }
  Fixture(const Fixture&) = delete;
  Fixture& operator=(const Fixture&) = delete;
  ~Fixture() { unsetenv("JOULECAST_SYSFS"); }

  void zone(const std::string& folder, const std::string& name, std::uint64_t range = intel_package_range) const {
    add_zone(*this, "sys", folder, name, range);
  }
  void set(const std::string& name, std::uint64_t microjoules) const { set_counter(*this, "sys", name, microjoules); }
};

/// A counter that PAPI reads through its component for software-defined events. It lasts as long as the process,
/// because PAPI 7.0 crashes once a library of them has been shut down.
long long& software_event(const std::string& name, long long value, const char* description = "") {
  static auto* const library = papi_sde_init("joulecast");
  static std::list<long long> counters;
  long long& counter = counters.emplace_back(value);
  papi_sde_register_counter(library, name.c_str(), PAPI_SDE_RO | PAPI_SDE_INSTANT, PAPI_SDE_long_long, &counter);
  papi_sde_describe_counter(library, name.c_str(), description);
  return counter;
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(meters_test, Fixture, *boost::unit_test::tolerance(1e-9))

BOOST_AUTO_TEST_CASE(the_poller_loses_none_of_several_wraps) {
  zone("intel-rapl:0", "package-0", 100'000'000);
  EnergyLog log(open_powercap(), Seconds(0.001));
  for (int turn = 1; turn <= 10; ++turn) {
    set("intel-rapl:0", turn * 70'000'000 % 100'000'000);
    for (int tries = 0; tries < 5000 && log.timeline().back().sum().package < Joules(70 * turn - 1); ++tries) {
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
  }
  BOOST_TEST(log.read().sum().package.value == 700.0);
}

BOOST_AUTO_TEST_CASE(package_and_dram_wrap_each_at_its_own_range) {
  std::mt19937_64 engine(2);  // NOLINT(cert-msc32-c, cert-msc51-cpp): repeatable on purpose
  zone("intel-rapl:0", "package-0");
  zone("intel-rapl:0:0", "dram", intel_dram_range);
  for (int trial = 0; trial < 20; ++trial) {
    const std::uint64_t before_wrap = engine() % 100'000'000;
    set("intel-rapl:0", intel_package_range - before_wrap);
    set("intel-rapl:0:0", intel_dram_range - before_wrap / 10);
    EnergyLog log(open_powercap(), never);
    set("intel-rapl:0", 150'000'000 - before_wrap);
    set("intel-rapl:0:0", 20'000'000 - before_wrap / 10);
    BOOST_TEST(log.read().sum().package.value == 150.0);
    BOOST_TEST(log.read().sum().dram.value_or(Joules()).value == 20.0);
  }
}

BOOST_AUTO_TEST_CASE(a_wrap_without_a_range_is_an_error_and_so_is_a_reset) {
  zone("intel-rapl:0", "package-0");
  set("intel-rapl:0", 5000);
  EnergyLog with_range(open_powercap(), never);
  std::filesystem::remove(path("sys/class/powercap/intel-rapl:0/max_energy_range_uj"));
  EnergyLog without(open_powercap(), never);
  set("intel-rapl:0", 6000);
  BOOST_TEST(without.read().sum().package.value == 0.001);
  set("intel-rapl:0", 10);
  check_contains(complaint_of<MeterError>([&] { without.read(); }), "its range is unknown");
  check_contains(complaint_of<MeterError>([&] { with_range.read(); }), "was reset");
  set("intel-rapl:0", 7000);
  check_contains(complaint_of<MeterError>([&] { without.read(); }), "its range is unknown");
}

BOOST_AUTO_TEST_CASE(counters_for_root_only_give_the_way_to_open_them) {
  zone("intel-rapl:0", "package-0");
  BOOST_TEST_REQUIRE(run("chmod -R a+rX . && chmod 0 sys/class/powercap/intel-rapl:0/energy_uj").status == 0);
  const uid_t user = geteuid();
  BOOST_TEST_REQUIRE(seteuid(user == 0 ? 65534 : user) == 0);
  const std::string message = complaint_of<MeterError>(open_meter);
  BOOST_TEST_REQUIRE(seteuid(user) == 0);
  check_contains(message, "energy_uj is unreadable");
  check_contains(message, "chmod a+r");
}

BOOST_AUTO_TEST_CASE(nothing_is_counted_twice_and_zones_are_known_by_name) {
  const std::vector<std::pair<std::string, std::string>> zones = {
      {"intel-rapl:0", "package-0"},      {"intel-rapl:0:0", "core"},
      {"intel-rapl:0:1", "uncore"},       {"intel-rapl:0:2", "dram"},
      {"intel-rapl:1", "psys"},           {"intel-rapl:2", "package-1-die-0"},
      {"intel-rapl:2:0", "dram"},         {"intel-rapl:10", "package-1-die-1"},
      {"intel-rapl-mmio:0", "package-0"}, {"intel-rapl-mmio:0:0", "dram"}};
  for (const auto& [name, text] : zones) zone(name, text);
  write("sys/class/powercap/intel-rapl/enabled", "1\n");
  EnergyLog log(open_powercap(), never);
  for (std::size_t i = 0; i < zones.size(); ++i) set(zones[i].first, 1'000'000U << i);
  const Reading reading = log.read();
  BOOST_TEST(reading.sockets.size() == 2);
  BOOST_TEST(reading.sockets.at(0).package.value == 1.0);
  BOOST_TEST(reading.sockets.at(1).package.value == 32.0 + 128);
  BOOST_TEST(reading.sum().dram.value_or(Joules()).value == 8.0 + 64);
}

BOOST_AUTO_TEST_CASE(the_mmio_zones_serve_where_there_are_no_others) {
  zone("intel-rapl-mmio:0", "package-0");
  BOOST_TEST(open_powercap()->channels.size() == 1);
}

BOOST_AUTO_TEST_CASE(dram_that_is_absent_or_stands_still_is_not_measured) {
  const RunningRapl amd(*this, "sys", 100, false);
  zone("intel-rapl:0:0", "core");
  BOOST_TEST(!EnergyLog(open_meter()).read().sum().dram);
  zone("intel-rapl:0:1", "dram");
  EnergyLog log(open_meter());
  BOOST_TEST(log.meter_name() == "powercap");
  BOOST_TEST(!log.read().sum().dram);
}

BOOST_AUTO_TEST_CASE(a_virtual_machine_gets_each_meters_reason) {
  const std::string message = complaint_of<MeterError>(open_meter);
  for (const char* part : {"papi-powercap: ", "papi-rapl: ", "has no RAPL zones", "perf: "})
    check_contains(message, part);
  zone("intel-rapl:0", "package-0");
  check_contains(complaint_of<MeterError>(open_meter), "does not move");
}

BOOST_AUTO_TEST_CASE(perf_event_counts_through_the_real_system_call) {
  // The software PMU's CPU clock counts nanoseconds, so that this scale makes it 100 W.
  const std::string pmu = "sys/bus/event_source/devices/power/";
  write(pmu + "type", "1\n");
  write(pmu + "cpumask", "0\n");
  write(pmu + "events/energy-pkg", "event=0x00\n");
  write(pmu + "events/energy-pkg.scale", "1e-7\n");
  write("sys/devices/system/cpu/cpu0/topology/physical_package_id", "3\n");
  if (const std::string message = complaint_of<MeterError>(open_perf); message != "(accepted)") {
    BOOST_TEST_MESSAGE("perf_event is closed to this user");
    check_contains(message, "perf_event_open: ");
    return;
  }
  EnergyLog log(open_meter());
  BOOST_TEST(log.meter_name() == "perf");
  std::this_thread::sleep_for(std::chrono::milliseconds(300));
  const Reading reading = log.read();
  BOOST_TEST((reading.sockets.at(3).package / reading.time).value == 100.0, tolerance(0.1));
}

BOOST_AUTO_TEST_CASE(papi_reads_moving_counters_named_as_its_rapl_component_names_them) {
  long long& package = software_event("PACKAGE_ENERGY:PACKAGE0", 7);
  long long& dram = software_event("DRAM_ENERGY:PACKAGE0", 0);
  long long& cores = software_event("PP0_ENERGY:PACKAGE0", 0);
  long long& raw = software_event("PACKAGE_ENERGY_CNT:PACKAGE0", 0);
  for (int socket = 1; socket < 16; ++socket) software_event(fmt::format("PACKAGE_ENERGY:PACKAGE{}", socket), 0);
  EnergyLog log(open_papi("sde"), never);
  for (int turn = 1; turn <= 3; ++turn) {
    package += 120'000'000'000;
    dram += 15'000'000'000;
    cores = raw = package;
    BOOST_TEST(log.read().sum().package.value == 120.0 * turn);
    BOOST_TEST(log.read().sockets.at(0).dram.value_or(Joules()).value == 15.0 * turn);
  }
}

// The counters of the test above stand still meanwhile.
BOOST_AUTO_TEST_CASE(papi_finds_powercap_zones_by_name_and_follows_their_wraps) {
  const auto add = [&](const std::string& name, const std::string& text, long long range) -> long long& {
    software_event("NAME:" + name, 0, (text + "\n").c_str());
    software_event("MAX_ENERGY_RANGE_UJ:" + name, range);
    return software_event("ENERGY_UJ:" + name, 0);
  };
  long long& platform = add("ZONE0", "psys", 100'000'000);
  long long& package = add("ZONE1", "package-0", 100'000'000);
  long long& cores = add("ZONE1_SUBZONE0", "core", 50'000'000);
  long long& dram = add("ZONE1_SUBZONE1", "dram", 50'000'000);
  for (int socket = 1; socket < 16; ++socket)
    add(fmt::format("ZONE{}", socket + 1), fmt::format("package-{}", socket), 1);
  {
    EnergyLog log(open_papi("sde"), never);
    for (int turn = 1; turn <= 5; ++turn) {
      platform = cores = package = (package + 70'000'000) % 100'000'000;
      dram = (dram + 30'000'000) % 50'000'000;
      BOOST_TEST(log.read().sum().package.value == 70.0 * turn);
      BOOST_TEST(log.read().sockets.at(0).dram.value_or(Joules()).value == 30.0 * turn);
    }
  }
  add("ZONE1_SUBZONE2", "uncore", 100'000'000);
  check_contains(complaint_of<MeterError>([] { open_papi("sde"); }), "another subzone's range");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace joulecast::testing
