// joulecast submit, also on a real Slurm.
#include <fmt/core.h>

#include <boost/test/unit_test.hpp>

#include "tests/support/complaint.hpp"

namespace joulecast::testing {
namespace {

const std::string site = "kind: schedule\nplatform: harpertown\ntimezone: Europe/Rome\n";
const std::string clean_noon =
    R"(carbon: {daily: {"00:00": 500, "11:00": 200, "12:00": 100, "13:00": 500}, unit: g/kWh})"
    "\n";

struct Fixture : Sandbox {
  [[nodiscard]] Output dry_run(const std::string& scenario, const std::string& options,
                               const std::string& zone = "Europe/Rome") const {
    write("job.yaml", site + scenario);
    return run(fmt::format("TZ={} joulecast submit job.yaml --dry-run {} -- ./solver", zone, options));
  }

  [[nodiscard]] Output with_slurm(const std::string& script) const {
    write("session.sh", script);
    return run(JOULECAST_SOURCE "/tests/support/with-slurm bash session.sh");
  }
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(submit_test, Fixture)

BOOST_AUTO_TEST_CASE(the_job_begins_where_it_costs_least_by_the_clock_of_sbatch) {
  const std::string job = "--nodes 2 --time 90min --at '2024-06-03 15:00'";
  const Output output = dry_run(clean_noon + "job_power: 500 W\n", job);
  check_contains(output.out,
                 "#SBATCH --nodes=2\n#SBATCH --exclusive\n#SBATCH --time=90\n#SBATCH --begin=2024-06-04T11:30:00\n");
  check_contains(output.err, "Predicted: 200 g of CO2, against 750 g of CO2 if it started at once.");
  for (const char* time : {"90", "90:00", "1:30:00", "0-1:30"})
    check_contains(dry_run("", fmt::format("--nodes 1 --time {}", time)).out, "--time=90\n");
  check_contains(dry_run(clean_noon, job, "America/New_York").out, "--begin=2024-06-04T05:30:00");
  check_contains(dry_run(clean_noon + "max_delay: 6 h\n", job).out, "--begin=2024-06-03T15:00:00");
  check_contains(dry_run("green_windows: 22:00-03:00\n", job).out, "--begin=2024-06-03T22:00:00");
  check_contains(dry_run("green_windows: 02:00-04:00\n", "--nodes 1 --time 1h --at 2099-10-25").out, "--begin=now+");
}

BOOST_AUTO_TEST_CASE(more_nodes_are_taken_where_they_fit_the_job_into_the_clean_hour) {
  // It takes about 2.8 h on two nodes, and 1.4 h on four.
  write("big.yaml", "base: harpertown\nnode: {memory: 16 GiB}\n");
  write("job.yaml", "platform: big.yaml\njobs: {kernel: pdgemm, n: 24000, nodes: [2, 4]}\n" + clean_noon);
  const Output output = run("joulecast submit job.yaml --dry-run --at 2024-06-03 -- ./solver");
  check_contains(output.out, "#SBATCH --nodes=4\n#SBATCH --exclusive\n#SBATCH --ntasks=8\n");
}

BOOST_AUTO_TEST_CASE(what_is_unclear_is_refused) {
  check_contains(dry_run(clean_noon, "").err, "describes no job to submit");
  check_contains(
      dry_run("jobs: [{name: a, kernel: ime, n: 9, nodes: 1}, {name: b, kernel: ime, n: 9, nodes: 1}]\n", "").err,
      "give --job with one of: a, b");
  check_contains(dry_run("jobs: {kernel: pdgemm, n: 90000, nodes: 1}\n", "").err, "the job cannot run: memory");
  write("old.csv", "time,g/kWh\n2020-01-01 00:00,10\n2020-01-01 01:00,20\n");
  check_contains(dry_run("carbon: old.csv\n", "--nodes 1 --time 30h").err, "old.csv covers 2020-01-01");
  check_contains(dry_run(clean_noon, "--nodes 1 --time 1h --sbatch=$'-p\\nid'").err, "is not an option");
}

BOOST_AUTO_TEST_CASE(slurm_runs_the_command_with_its_arguments_unchanged) {
  write("job.yaml", site + "nodes: 1\njobs: {kernel: pdgemm, n: 1000, nodes: [1, 2]}\n");
  const Output output = with_slurm(R"sh(
    words=('a b' '' "it's" '$HOME `id` "x" \' '*' $'two\r\nlines\n#SBATCH --nodes=9' --dry-run -- '[1,2]' $'\xff\t')
    printf '<%s>' "${words[@]}" >expected
    joulecast submit job.yaml --sbatch=--wait --sbatch=--output=seen '--sbatch=--comment=a "b" #c' -- printf '<%s>' "${words[@]}"
    scontrol show job 1)sh");
  BOOST_TEST_REQUIRE(output.status == 0, output.err);
  BOOST_TEST(read("seen") == read("expected"));
  for (const char* part :
       {"Submitted batch job 1", "JobState=COMPLETED", "NumNodes=1 ", "NumTasks=2 ", R"(Comment=a "b" #c)"})
    check_contains(output.out, part);
}

BOOST_AUTO_TEST_CASE(slurm_holds_the_job_until_the_chosen_moment_or_says_why_not) {
  const Output output = with_slurm(R"sh(
    export TZ=Asia/Kolkata
    opens=$(( ($(date +%s) / 3600 + 5) * 3600 ))
    printf 'platform: harpertown\nkind: schedule\ngreen_windows: %s-%s\n' $(date -u -d @$opens +%R) $(date -u -d @$((opens + 7200)) +%R) >job.yaml
    joulecast submit job.yaml --nodes 1 --time 1h --sbatch=--partition=other -- true >&2
    echo "PENDING other $opens 1:00:00" >expected
    SLURM_TIME_FORMAT=%s squeue -h -o '%T %P %S %l'
    joulecast submit job.yaml --nodes 1 --time 1h --sbatch=--partition=nowhere -- true)sh");
  BOOST_TEST(output.out == read("expected"));
  BOOST_TEST(output.status == 1);
  check_contains(output.err, "invalid partition");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace joulecast::testing
