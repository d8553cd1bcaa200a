// joulecast throttle and restore, on a made-up sysfs tree.
#include <fmt/core.h>
#include <sys/inotify.h>
#include <unistd.h>

#include <boost/test/unit_test.hpp>

#include "sim/io/runs_file.hpp"
#include "tests/support/complaint.hpp"
#include "tests/support/fake_nodes.hpp"

namespace joulecast::testing {
namespace {

const std::string zones = "sys/class/powercap/";
const std::string policies = "sys/devices/system/cpu/cpufreq/";

struct Fixture : Sandbox {
  Fixture() {
    for (const auto& [zone, name] : {std::pair("intel-rapl:0", "package-0"),
                                     {"intel-rapl:0:0", "dram"},
                                     {"intel-rapl:1", "psys"},
                                     {"intel-rapl:2", "package-1"}}) {
      add_zone(*this, "sys", zone, name);
      add_power_limit(*this, "sys", zone);
    }
    write(zones + "intel-rapl:2/enabled", "0\n");
    for (int policy = 0; policy < std::max(2L, sysconf(_SC_NPROCESSORS_CONF)); ++policy)
      add_policy(*this, "sys", policy);
    before = tree();
  }

  [[nodiscard]] std::string tree() const { return run("grep -R '' sys | sort").out; }

  /// `hold` keeps the node capped until the file "go" exists, and `await` waits for a condition.
  [[nodiscard]] Output on_node(const std::string& script) const {
    return run(R"sh(export JOULECAST_SYSFS=$PWD/sys
      await() { for _ in $(seq 200); do eval "$1" && return; sleep 0.05; done; echo "never: $1"; }
      hold=(joulecast throttle --power-cap 90W --frequency 2GHz -- timeout --foreground 20 sh -c 'touch held; until [ -e go ]; do sleep 0.05; done')
      limit() { cat sys/class/powercap/intel-rapl:0/constraint_1_power_limit_uw; }
      )sh" + script);
  }

  void check_refused(const std::string& options, const std::string& message) const {
    const std::string earlier = tree();
    const Output output = on_node("joulecast throttle " + options + " -- touch ran");
    BOOST_TEST(output.status != 0);
    check_contains(output.err, message);
    BOOST_TEST((tree() == earlier && !std::filesystem::exists(path("ran"))), options);
  }

  /// How often a script writes an upper limit of a clock.
  [[nodiscard]] long writes_of(const std::string& script) const {
    const int watcher = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
    // Events that are alike would be merged if none came between them.
    for (const auto& policy : std::filesystem::directory_iterator(path(policies)))
      inotify_add_watch(watcher, (policy.path() / "scaling_max_freq").c_str(), IN_OPEN | IN_CLOSE_WRITE);
    const Output output = on_node(script);
    BOOST_TEST(output.status == 0, output.err);
    long writes = 0;
    for (inotify_event event{}; ::read(watcher, &event, sizeof event) > 0;)
      writes += event.mask == IN_CLOSE_WRITE ? 1 : 0;
    close(watcher);
    return writes;
  }

  std::string before;
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(throttle_test, Fixture)

BOOST_AUTO_TEST_CASE(packages_and_policies_are_set_for_the_command_and_restored_after_it) {
  write(policies + "policy1/scaling_available_frequencies", "3000000 2000000 1100000 1000000\n");
  before = tree();
  const Output output = on_node("joulecast throttle --power-cap 92.5W --frequency 1.1GHz -- sh -c 'cat " + zones +
                                "*/constraint_1_power_limit_uw " + zones + "*2/enabled " + policies +
                                "policy[01]/scaling_m*; exit 7' | sort | xargs; exit ${PIPESTATUS[0]}");
  BOOST_TEST(output.out == "1 1100000 1100000 1100000 1100000 150000000 150000000 92500000 92500000\n");
  BOOST_TEST(output.status == 7);
  BOOST_TEST(tree() == before);
}

BOOST_AUTO_TEST_CASE(the_dies_of_a_socket_share_its_cap) {
  write(zones + "intel-rapl:0/name", "package-0-die-0\n");
  write(zones + "intel-rapl:2/name", "package-0-die-1\n");
  BOOST_TEST(on_node("joulecast throttle --power-cap 200W -- cat " + zones + "*2/constraint_1_power_limit_uw").out ==
             "100000000\n");
}

BOOST_AUTO_TEST_CASE(a_signal_restores_the_node) {
  for (const std::string signal : {"TERM", "HUP", "INT"}) {
    const Output output = on_node(R"(set -m; rm -f held; "${hold[@]}" & await '[ -e held ]'; limit; kill -)" + signal +
                                  " $!; wait $!; limit");
    BOOST_TEST(output.out == "90000000\n150000000\n");
    BOOST_TEST(tree() == before);
  }
}

BOOST_AUTO_TEST_CASE(after_a_sigkill_the_guardian_restores_it) {
  const Output output = on_node(
      R"(set -m; "${hold[@]}" & await '[ -e held ]'; kill -KILL -- -$!; await '[ ! -e sys/joulecast-settings ]'; touch go)");
  BOOST_TEST(output.out == "");
  BOOST_TEST(tree() == before);
}

BOOST_AUTO_TEST_CASE(a_command_that_outlives_throttle_keeps_its_cap_and_a_daemon_that_it_leaves_does_not) {
  BOOST_TEST(on_node(R"("${hold[@]}" & await '[ -e held ]'; kill -KILL $!; sleep 0.4; limit; touch go
    await '[ ! -e sys/joulecast-settings ]'; joulecast throttle --power-cap 80W -- sh -c 'sleep 1 &'; limit)")
                 .out == "90000000\n150000000\n");
  BOOST_TEST(tree() == before);
}

BOOST_AUTO_TEST_CASE(after_a_sigkill_of_both_restore_does_and_so_does_the_next_lease) {
  for (const std::string remedy : {"joulecast restore", "joulecast throttle --power-cap 70W -- true"}) {
    const Output output = on_node(R"(set -m; rm -f held go; "${hold[@]}" & await '[ -e held ]'
      kill -KILL $(pgrep -P $! joulecast) $!; wait $!; touch go; sleep 0.3; limit
      joulecast calibrate --quick --allow-busy -o node.yaml; )" +
                                  remedy);
    BOOST_TEST(output.out == "90000000\n");
    check_contains(output.err, R"(if that was killed, run "joulecast restore" there)");
    BOOST_TEST(tree() == before);
  }
  check_contains(on_node("joulecast restore").err, "nothing to restore");
}

BOOST_AUTO_TEST_CASE(the_last_holder_restores_and_another_setting_must_wait) {
  const Output output = on_node(R"("${hold[@]}" & await '[ -e held ]'
    joulecast throttle --power-cap 90W --frequency 2GHz -- true; echo $?; limit
    joulecast throttle --power-cap 80W -- true; joulecast restore; echo $?; limit; touch go; wait; limit)");
  BOOST_TEST(output.out == "0\n90000000\n1\n90000000\n150000000\n");
  check_contains(output.err, "another program holds this node at another cap or clock");
  BOOST_TEST(tree() == before);
}

BOOST_AUTO_TEST_CASE(what_cannot_be_set_is_refused_and_leaves_the_node_as_it_was) {
  check_refused("--power-cap 155W", "socket 0 is limited to 150 W, and a cap is never raised");
  check_refused("--power-cap 0W", "at least 1 W");
  check_refused("--power-cap 90W --frequency 3.1GHz", "this node runs from 1 to 3 GHz");
  check_refused("--frequency 2.9GHz", "this node is limited to 2.8 GHz, and a clock is never raised");
  check_refused("", "give a cap, a clock or --dvfs");
  BOOST_TEST(on_node("joulecast throttle --power-cap 90W -- ./absent").status == 2);
  BOOST_TEST(tree() == before);
  check_contains(run("JOULECAST_SYSFS=none joulecast throttle --power-cap 90W -- true").err, "no RAPL zones");
}

BOOST_AUTO_TEST_CASE(a_value_that_does_not_stay_is_noticed) {
  // Switching this zone on overwrites its limit.
  BOOST_TEST(run("ln -sf constraint_1_power_limit_uw " + zones + "intel-rapl:2/enabled").status == 0);
  check_refused("--power-cap 90W", "constraint_1_power_limit_uw reads 1 after 90000000 was written");
}

BOOST_AUTO_TEST_CASE(a_link_in_place_of_the_saved_settings_is_not_followed) {
  write("victim", "kept\n");
  std::filesystem::create_symlink(path("victim"), path("sys/joulecast-settings"));
  check_refused("--power-cap 90W", "is not yours");
}

BOOST_AUTO_TEST_CASE(a_kernel_under_mpirun_records_what_was_set) {
  for (const int policy : {0, 1})
    write(policies + "policy" + std::to_string(policy) + "/scaling_available_frequencies", "3000000 2000000 1000000\n");
  before = tree();
  const std::string command =
      "mpirun -np 2 joulecast throttle --power-cap 90W --frequency 2.1GHz -- joulecast-kernel pdgemm --n 200 --runs "
      "runs.csv";
  const Output output = on_node(command);
  BOOST_TEST_REQUIRE(output.status == 0, output.err);
  BOOST_TEST((parse_runs("runs", read("runs.csv")).at(0).configuration.throttle == Throttle{Watts(90), Hertz(2e9)}));
  BOOST_TEST(tree() == before);
  write("runs.csv", "kernel,precision,n,block,ranks,nodes,placement,time_s,window_s,package_j,dram_j,other_load\n");
  check_contains(on_node(command).err, "power_cap_w");
}

BOOST_AUTO_TEST_CASE(the_daemon_switches_real_clocks_only_when_asked) {
  // Two ranks switch twice for each of 10 panels. Each lease writes every limit once, and once more to restore it.
  const std::string kernel = " joulecast-kernel pdgemm-daemon --n 640 --dvfs basic --format json";
  const long by_lease = writes_of("joulecast throttle --dvfs -- true");
  BOOST_TEST(writes_of("mpirun -np 2" + kernel + " >run.json") == 0);
  BOOST_TEST(Json::parse(read("run.json"))["clock_set"] == false);
  BOOST_TEST(writes_of("JOULECAST_DVFS=1 mpirun -np 2" + kernel) == 0);
  BOOST_TEST(writes_of("mpirun -np 2 joulecast throttle --dvfs --" + kernel + " >run.json") == by_lease + 40);
  BOOST_TEST(Json::parse(read("run.json"))["clock_set"] == true);
  BOOST_TEST(tree() == before);
}

BOOST_AUTO_TEST_CASE(clocks_come_back_when_the_daemon_is_killed_at_the_low_one) {
  for (const char* clock : {"", "--frequency 2GHz"}) {
    // A rank whose partner is stopped stays in its broadcast.
    const Output output = on_node(fmt::format(R"sh(
      joulecast throttle --dvfs {} -- mpirun -np 2 sh -c 'echo $$ >pid$OMPI_COMM_WORLD_RANK
        exec joulecast-kernel pdgemm-daemon --n 4000 --block 1 --dvfs basic' >&2 &
      is_low() {{ grep -qx 1000000 {}*/scaling_max_freq; }}
      await 'is_low && kill -STOP $(cat pid1) && sleep 0.2 && is_low || {{ kill -CONT $(cat pid1); false; }}'
      kill -KILL $(cat pid0 pid1); wait)sh",
                                              clock, policies));
    BOOST_TEST(output.out.empty(), output.out);
    BOOST_TEST(tree() == before);
  }
}

BOOST_AUTO_TEST_CASE(dvfs_that_would_mislead_or_slow_others_is_refused) {
  const std::string kernel = " joulecast-kernel pdgemm-daemon --n 99 --dvfs basic";
  check_contains(on_node("mpirun -np 2" + kernel + " --runs runs.csv").err, "switches that set no clock");
  check_contains(on_node("mpirun -np 1" + kernel + " : -np 1 joulecast throttle --dvfs --" + kernel).err,
                 "and others not");
  check_contains(on_node("joulecast throttle --power-cap 90W -- joulecast throttle --power-cap 90W --dvfs -- true").err,
                 "another program holds this node");
  check_contains(on_node("joulecast throttle --dvfs --frequency 1GHz --" + kernel).err, "at its lowest clock already");
  BOOST_TEST(tree() == before);
  check_contains(
      on_node("sed -i 's/$/ 9999/' " + policies + "*/affected_cpus; joulecast throttle --dvfs --" + kernel).err,
      "shares its cpufreq policy");
  check_contains(run("JOULECAST_SYSFS=none joulecast throttle --dvfs -- true").err, "no cpufreq policies");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace joulecast::testing
