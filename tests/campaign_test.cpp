// joulecast calibrate on this machine, under the real mpirun, and its plan for larger ones.
#include <fmt/core.h>

#include <boost/test/unit_test.hpp>
#include <random>
#include <set>

#include "calib/fit/campaign_plan.hpp"
#include "sim/io/platform_file.hpp"
#include "sim/io/runs_file.hpp"
#include "sim/model/feasibility.hpp"
#include "tests/support/complaint.hpp"
#include "tests/support/fake_nodes.hpp"

namespace joulecast::testing {
namespace {

const std::string calibrate = "joulecast calibrate --quick --budget 4s -o node.yaml ";

struct Fixture : Sandbox {
  [[nodiscard]] std::vector<MeasuredRun> runs() const { return parse_runs("runs", read("node.runs.csv")); }
  [[nodiscard]] Platform fitted() const { return read_platform(path("node.yaml")); }

  void add_program(const std::string& name, const std::string& script) const {
    write("bin/" + name, "#!/bin/bash\n" + script);
    std::filesystem::permissions(path("bin/" + name), std::filesystem::perms::owner_all);
  }
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(campaign_test, Fixture)

BOOST_AUTO_TEST_CASE(every_trial_fits_its_nodes_and_has_a_label_of_its_own) {
  std::mt19937 engine(9);  // NOLINT(cert-msc32-c, cert-msc51-cpp): repeatable on purpose
  for (int turn = 0; turn < 200; ++turn) {
    NodeSurvey node;
    node.usable.resize(1 + engine() % 4);
    for (int& cores : node.usable) cores = static_cast<int>(engine() % 65);
    node.usable.back() = std::max(1, node.usable.back());
    node.values = {{"memory.shared_cache", 3e7}, {"memory.core_cache", 1e6}, {"node.memory", 2e11}};
    const CampaignScope scope{1 + turn % 3, turn % 2 == 0, true, {{Watts(90), {}}, {{}, Hertz(1e9)}}};
    std::set<std::string> labels;
    int most_nodes = 0;
    for (const Trial& trial : plan_campaign(node, scope)) {
      BOOST_TEST(labels.insert(trial.label()).second);
      BOOST_TEST(std::ranges::equal(trial.placement, node.usable, std::less_equal()));
      if (trial.what == "ime") BOOST_TEST(squarest_grid(trial.ranks).rows == squarest_grid(trial.ranks).columns);
      most_nodes = std::max(most_nodes, nodes_needed(trial.ranks, trial.placement));
    }
    BOOST_TEST(most_nodes == scope.nodes);
  }
}

BOOST_AUTO_TEST_CASE(an_interrupted_campaign_goes_on_and_without_a_meter_fits_time_alone) {
  const std::string command = "JOULECAST_SYSFS=none " + calibrate + "--allow-busy";
  const Output stopped = run("set -m; " + command + R"( &
    for _ in $(seq 600); do grep -qs pdgesv node.runs.csv && break; sleep 0.1; done
    kill -INT -- -$!; wait $!; status=$?; pgrep -g $! && exit 99; exit $status)");
  BOOST_TEST(stopped.status == 130);
  check_contains(stopped.err, "the same command goes on from there");
  BOOST_TEST(!std::filesystem::exists(path("node.yaml")));
  const std::string saved = read("node.runs.csv");

  const Output resumed = run(command);
  BOOST_TEST_REQUIRE(resumed.status == 0, resumed.err);
  check_contains(resumed.out, "power is still assumed");
  BOOST_TEST(read("node.runs.csv").starts_with(saved));
  std::set<std::pair<std::string, int>> seen;
  for (const MeasuredRun& each : runs())
    BOOST_TEST(seen.emplace(each.name, each.configuration.problem.n).second, each.name);
  BOOST_TEST((fitted().provenance.at("dense.rate").standing == Standing::measured));
  BOOST_TEST((fitted().provenance.at("power.core").standing == Standing::assumed));
  BOOST_TEST(simulate("platform: node.yaml\nkernel: pdgesv\nn: 500\nranks: 8\n")[0]["status"] == "ok");
}

BOOST_AUTO_TEST_CASE(two_nodes_with_meters_give_the_network_and_power) {
  const RunningRapl first(*this, "sys-2", 100);
  const RunningRapl second(*this, "sys-3", 100);
  add_power_limit(*this, "sys-2", "intel-rapl:0");
  const std::string written = "stat -c %y sys-2/class/powercap/*/constraint*";
  const std::string before = run(written).out;
  const Output output = run(fmt::format("{} --allow-busy --launcher '{}'", calibrate, two_node_launcher(*this)));
  BOOST_TEST(run(written).out == before);
  BOOST_TEST_REQUIRE(output.status == 0, output.err);
  check_contains(output.err, "Energy meter: powercap");
  const auto has = [&](Activity activity) {
    return std::ranges::any_of(runs(),
                               [&](const MeasuredRun& each) { return each.activity == activity && each.nodes == 2; });
  };
  BOOST_TEST((has(Activity::idle) && has(Activity::ping_pong) && has(Activity::kernel)));
  BOOST_TEST(fitted().socket.tdp.value == 150.0);
  BOOST_TEST((fitted().power.dram_idle * fitted().node.sockets).value == 10.0, boost::test_tools::tolerance(0.15));
  check_contains(output.out, "network.latency");
}

BOOST_AUTO_TEST_CASE(caps_and_clocks_are_measured_where_permitted_and_restored_after_ctrl_c) {
  const RunningRapl rapl(*this, "sys", 60);
  add_power_limit(*this, "sys", "intel-rapl:0");
  add_policy(*this, "sys", 0);
  const std::string settings = "grep -R '' sys --exclude='energy_uj*' | sort";
  const std::string before = run(settings).out;
  const std::string command =
      "JOULECAST_SYSFS=$PWD/sys " + calibrate + "--allow-busy --power-caps 100W,170W --frequencies auto";
  const Output stopped = run("set -m; " + command + R"( &
    for _ in $(seq 6000); do grep -qs at-1GHz node.runs.csv && [ -e sys/joulecast-settings ] && break; sleep 0.01; done
    kill -INT -- -$!; wait $!; status=$?; sleep 1; exit $status)");
  BOOST_TEST(stopped.status == 130);
  BOOST_TEST(run(settings).out == before);

  const Output output = run(command);
  BOOST_TEST_REQUIRE(output.status == 0, output.err);
  check_contains(output.err, "Nothing is measured at 170W: socket 0 is limited to 150 W");
  std::set<Throttle> seen;
  for (const MeasuredRun& each : runs()) {
    if (each.configuration.problem.kernel == "pdgemm") seen.insert(each.configuration.throttle);
  }
  BOOST_TEST(
      (seen == std::set<Throttle>{{}, {Watts(100), {}}, {{}, Hertz(1e9)}, {{}, Hertz(1.6e9)}, {{}, Hertz(2.2e9)}}));
  BOOST_TEST(run(settings).out == before);
  check_contains(run(calibrate + "--force --power-caps 100").err, R"(--power-caps: "100" has no unit)");
}

BOOST_AUTO_TEST_CASE(slurms_accounting_stands_in_for_a_meter) {
  add_program("salloc", R"(echo "$*" >asked; while [[ $1 == -* ]]; do shift; done; SLURM_JOB_ID=41 exec "$@")");
  add_program("srun", R"(while [[ $1 == -* ]]; do [[ $1 == --ntasks=* ]] && ranks=${1#*=}; shift; done
    SLURM_STEP_ID=$$ exec taskset -c 0 mpirun --bind-to none -np "$ranks" "$@")");
  add_program("scontrol", "echo 'AcctGatherEnergyType    = acct_gather_energy/rapl'");
  add_program("sacct", R"(echo '41|RUNNING|99|99999'; echo "${3#*=}|COMPLETED|9|900")");
  const Output output =
      run("JOULECAST_SYSFS=none PATH=$PWD/bin:$PATH " + calibrate + "--allow-busy --nodes 1 --launcher srun");
  BOOST_TEST_REQUIRE(output.status == 0, output.err);
  check_contains(output.err, "Slurm's energy accounting (rapl) stands in");
  check_contains(read("asked"), "--nodes=1 --exclusive");
  const MeasuredRun idle = runs().front();
  BOOST_TEST(idle.energies.both.value_or(Joules()).value == 900.0);
  BOOST_TEST((!idle.energies.package && idle.meter == "slurm-rapl" && idle.window_resolution == Seconds(1)));
}

BOOST_AUTO_TEST_CASE(a_busy_machine_is_noticed) {
  const Output output =
      run("timeout 60 sh -c 'while :; do :; done' & " + calibrate + "; status=$?; kill $!; exit $status");
  BOOST_TEST(output.status == 1);
  check_contains(output.err, "is busy: other programs keep");
  BOOST_TEST(!std::filesystem::exists(path("node.runs.csv")));
}

BOOST_AUTO_TEST_CASE(runs_of_another_machine_and_a_launcher_that_fails_are_reported) {
  write("node.runs.csv",
        "kernel,precision,n,block,ranks,nodes,placement,time_s,window_s,package_j,dram_j,processor\nidle,,,,1,1,1,1,1,,"
        ",Z80\n");
  check_contains(run(calibrate + "--allow-busy").err, "node.runs.csv:2: this run was not measured on");
  check_contains(run(calibrate + "--launcher aprun").err, "calls neither srun nor mpirun");
  add_program("srun", "echo 'srun: error: invalid partition' >&2; exit 1");
  const Output output = run("SLURM_JOB_ID=1 " + calibrate + "--launcher 'bin/srun -p nowhere'");
  BOOST_TEST(output.status == 1);
  check_contains(output.err, "invalid partition");
}

BOOST_AUTO_TEST_CASE(the_batch_script_asks_for_exclusive_nodes_and_keeps_text_as_text) {
  const Output output =
      run(R"(joulecast calibrate --sbatch --nodes 4 --launcher 'srun -p debug --mpi=pmix -A x' -o 'a $(b).yaml')");
  BOOST_TEST(output.out == "sbatch 'a $(b).sbatch'\n");
  for (const char* part :
       {"#SBATCH --nodes=4\n#SBATCH --exclusive\n", "#SBATCH -pdebug\n#SBATCH -Ax\n", " '--output=a $(b).yaml'"}) {
    check_contains(read("a $(b).sbatch"), part);
  }
  BOOST_TEST(run("bash -n a*.sbatch").status == 0);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace joulecast::testing
