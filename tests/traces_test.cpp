// Job logs of each format.
#include <boost/test/unit_test.hpp>

#include "sim/schedule/traces/trace.hpp"
#include "tests/support/complaint.hpp"
#include "tests/support/schedules.hpp"

namespace joulecast::testing {
namespace {

using Tally = std::map<std::string, long>;

struct Fixture : Sandbox {
  TraceFile file{path("log"), "s.yaml:3: jobs", {}, FlopsPerSecond(1e9), BytesPerSecond(1e6)};

  [[nodiscard]] Trace trace_of(const std::string& content) const {
    write("log", content);
    return read_trace(file);
  }

  void refuses(const std::string& content, const std::string& part) const {
    check_contains(complaint_of([&] { std::ignore = trace_of(content); }), part);
  }
};

/// "id submit wait run requested" of each job.
std::vector<std::string> times_of(const Trace& trace) {
  std::vector<std::string> all;
  all.reserve(trace.jobs.size());
  for (const LoggedJob& job : trace.jobs) {
    all.push_back(job.id);
    for (const Seconds time : {job.submit, job.wait, job.run, job.requested})
      all.back() += " " + std::to_string(std::lround(time.value));
  }
  return all;
}

Tally skipped_of(const Trace& trace) {
  Tally tally;
  for (const auto& [reason, count] : trace.skipped.all()) tally[reason] = count.jobs;
  return tally;
}

void check_times(const Trace& trace, const std::vector<std::string>& expected) {
  BOOST_TEST(times_of(trace) == expected, boost::test_tools::per_element());
}

const std::string sacct_header =
    "JobID|State|Submit|Start|End|Elapsed|Timelimit|NNodes|NCPUS|ConsumedEnergy|Partition|NodeList|JobName\n";

}  // namespace

BOOST_FIXTURE_TEST_SUITE(traces_test, Fixture)

BOOST_AUTO_TEST_CASE(each_row_of_swf_is_a_job_or_is_counted) {
  const Trace trace = trace_of("\xEF\xBB\xBF; UnixStartTime: 1000\r\n; MaxNodes: 4 (2 2)\r\n; MaxProcs: 64\r\n\r\n" +
                               swf_row(1, 150, 0, 2, 60, 5) + swf_row(2, 100, 90, 2, 60) + swf_row(3, 200, -1, 2, 60) +
                               swf_row(4, 200, 5, -1, 60) + swf_row(5, -1, 5, 1, 60) +
                               "6\t200 -1 0 4 -1 -1 4 60 -1 5 1 1 -1 -1 -1 -1 -1\n"
                               "7 200 0 10.4 -1 -1 -1 3 -1 -1 0 1 1 -1 -1 -1 -1 -1\n" +
                               swf_row(2, 100, 90, 2, 60));
  check_times(trace, {"2 0 -1 90 60", "1 50 5 0 60", "7 100 0 10 -1"});
  BOOST_TEST((
      skipped_of(trace) ==
      Tally{
          {"no run time", 1}, {"no processors", 1}, {"no submit time", 1}, {"never started", 1}, {"listed twice", 1}}));
  BOOST_TEST((trace.nodes == 4 && trace.processors == 64 && trace.origin == Instant{Seconds(1100)}));
  BOOST_TEST((trace.jobs[2].processors == 3 && trace.jobs[2].ending == Ending::failed));
  refuses(swf_row(1, 0, 1, 1, 1) + "2 0 0 5 1\n", "log:2: the row has 5 fields");
  refuses("1 0 0 x 1 -1 -1 1 9 -1 1 1 1 -1 -1 -1 -1 -1\n", "log:1: field 4: \"x\" is not a number");
  refuses(swf_row(1, 0, -1, 1, 1), "no job is left to schedule; 1 skipped: no run time");
  refuses(swf_row(1, 0, 1e12, 1, 1), "log:1: the job ends over 50 years");
}

BOOST_AUTO_TEST_CASE(a_preempted_job_counts_once) {
  const auto row = [](const char* start, int status) {
    return start + (" 2 -1 -1 2 99 -1 " + std::to_string(status)) + " 1 1 -1 -1 -1 -1 -1\n";
  };
  check_times(
      trace_of(row("1 0 0 30", 1) + row("1 0 0 10", 2) + row("1 0 50 20", 3) + row("2 5 1 7", 2) + row("2 5 40 8", 4)),
      {"1 0 0 30 99", "2 5 1 15 99"});
}

BOOST_AUTO_TEST_CASE(sacct_gives_jobs_and_neither_steps_nor_those_that_did_not_run) {
  const std::string rows =
      "7_1|TIMEOUT|2024-01-01T10:00:00|2024-01-01T10:01:00|2024-01-02T10:01:05|1-00:00:05|1-00:00:00|2|96|4.16G|big|n["
      "01-02]|a|b \"c\n"
      "7_1.batch|CANCELLED|2024-01-01T10:01:00|2024-01-01T10:01:00|2024-01-02T10:01:05|1-00:00:05||1|48|2G||n01|batch\n"
      "8|CANCELLED by 5|2024-01-01T10:00:00|2024-01-01T10:30:00|2024-01-01T10:30:00|00:00:00|01:00:00|1|1||big|None "
      "assigned|x\n"
      "9_[1-9]|PENDING|2024-01-01T10:00:00|Unknown|Unknown|00:00:00|01:00:00|1|1||big|None assigned|x\n"
      "10|RUNNING|2024-01-01T10:00:00|2024-01-01T10:00:00|Unknown|00:10:00|01:00:00|1|1||big|n03|x\n"
      "11|COMPLETED|2024-01-02T11:00:00|2024-01-02T11:00:00|2024-01-02T11:02:00|02:00|Partition_Limit|1K|1024|0|small|"
      "m[1-32]x[1-32]|x\n"
      "11.extern|COMPLETED|2024-01-02T11:00:00|2024-01-02T11:00:00|2024-01-02T11:02:00|02:00||1K|1024|9M||m1|extern\n";
  const Trace trace = trace_of(sacct_header + rows);
  check_times(trace, {"7_1 0 60 86405 86400", "11 90000 0 120 -1"});
  BOOST_TEST((skipped_of(trace) == Tally{{"never started", 2}, {"still running", 1}}));
  BOOST_TEST(
      (trace.jobs[0].energy == Joules(4.16e9) && trace.jobs[1].energy == Joules(9e6) && trace.jobs[1].nodes == 1024));
  BOOST_TEST((trace.jobs[0].ending == Ending::timed_out && trace.jobs[0].share == 1 &&
              trace.origin == parse_instant("2024-01-01 10:00", {})));
  check_times(trace_of("My jobs;;\n\njobid;submit;elapsedraw;timelimitraw;alloctres\n5;01.01.2024 "
                       "10:00;30;2;\"cpu=8,mem=1G,node=2\"\n"),
              {"5 0 -1 30 120"});
  refuses("JobID|State\n1|COMPLETED\n", "log:1: the column Submit is missing; export with");
  BOOST_TEST(skipped_of(trace_of(sacct_header + rows + "1|COMPLETED|2024-01"))["its row is cut short"] == 1);
  check_times(trace_of("Constraints|JobID|JobName|Submit|ElapsedRaw|NNodes\na|b|7|c|d|e|2024-01-01T10:00:00|30|1\n"),
              {"7 0 -1 30 -1"});
  refuses("JobID|Submit|Elapsed|NNodes\n1|2024-01-01T10:00:00|1:00|1|2\n", "log:2: the row has 5 fields");
  refuses("JobID|Submit|Elapsed|NNodes\n1|2024-01-01T10:00:00|1h|1\n", "log:2: Elapsed: ");
  refuses("       JobID    JobName\n------------ ----------\n", "no header has JobID between separators");
  file.partitions = {"small"};
  BOOST_TEST(skipped_of(trace_of(sacct_header + rows))["in another partition"] == 1);
  file.partitions = {"smal"};
  refuses(sacct_header + rows, R"(s.yaml:3: jobs: unknown queue or partition "smal"; did you mean "small"?)");
  file.partitions = {};
  file.to = parse_instant("2024-01-02", {});
  BOOST_TEST(skipped_of(trace_of(sacct_header + rows))["outside the chosen dates"] == 1);
}

BOOST_AUTO_TEST_CASE(sacct_times_are_right_when_the_clocks_go_back) {
  file.zone = parse_time_zone("Europe/Rome");
  check_times(trace_of("JobID|Submit|Start|End|Elapsed|NNodes\n"
                       "1|2024-10-27T01:00:00|2024-10-27T02:30:00|2024-10-27T04:00:00|02:30:00|1\n"
                       "2|2024-10-27T01:00:00|2024-10-27T02:30:00|2024-10-27T04:00:00|01:30:00|1\n"),
              {"1 0 5400 9000 -1", "2 0 9000 5400 -1"});
}

BOOST_AUTO_TEST_CASE(jobs_that_shared_a_node_divide_it_by_their_processors) {
  // For one of its two hours, the first job has 3 of the 4 processors in use on one of its two nodes.
  const Trace trace = trace_of(
      "JobID|Submit|Start|Elapsed|NNodes|NCPUS|NodeList\n"
      "1|2024-01-01T00:00:00|2024-01-01T00:00:00|02:00:00|2|6|rack1-n[09-10]\n"
      "2|2024-01-01T00:00:00|2024-01-01T01:00:00|01:00:00|1|1|rack1-n10\n"
      "3|2024-01-01T00:00:00|2024-01-01T02:00:00|01:00:00|2|2|rack1-n09,rack2-n10\n"
      "4|2024-01-01T00:00:00|2024-01-01T02:00:00|01:00:00|1|1|rack1-n9\n");
  BOOST_TEST(trace.nodes_seen == 4);
  BOOST_TEST(trace.jobs[0].share == 3.75F / 4);
  BOOST_TEST(trace.jobs[1].share == 0.25F);
  BOOST_TEST(trace.jobs[2].share == 1);
  refuses(
      "JobID|Submit|Start|Elapsed|NNodes|NodeList\n1|2024-01-01T00:00:00|2024-01-01T00:00:00|02:00:00|2|n[1-999999999]"
      "\n",
      "log:2: NodeList: ");
}

BOOST_AUTO_TEST_CASE(batsim_profiles_are_timed_and_killed_at_their_walltime) {
  const Trace trace = trace_of(R"({"nb_res": 8, "note": {"jobs": [1]}, "jobs": [
      {"id": "a", "subtime": 10, "res": 2, "walltime": 60, "profile": "wait"},
      {"id": 2, "subtime": 11, "res": 3, "profile": "task", "extra": [1, {}]},
      {"id": 3, "subtime": 12, "res": 2, "walltime": -1, "profile": "both"},
      {"id": 4, "subtime": 13, "res": 2, "profile": "replay"},
      {"id": 5, "subtime": 14, "res": 2, "profile": "matrix"}],
    "profiles": {"wait": {"type": "DelayProfile", "delay": 90}, "task": {"type": "parallel_homogeneous", "cpu": 5e9, "com": 4e6},
      "both": {"type": "composed", "repeat": 2, "seq": ["wait", "task"]}, "replay": {"type": "smpi", "trace": "t"},
      "matrix": {"type": "parallel", "cpu": [1e9, 3e9], "com": [9e9, 7e6, 0, 0]}}})");
  check_times(trace, {"a 0 -1 60 60", "2 1 -1 8 -1", "3 2 -1 190 -1", "5 4 -1 7 -1"});
  BOOST_TEST((trace.nodes == 8 && trace.skipped.total() == 1 && trace.jobs[0].ending == Ending::timed_out));
  const std::string job = "{\"jobs\": [\n{\"id\": 1, \"subtime\": 0, \"res\": 1, \"profile\": \"p\"}],\n";
  refuses(job + R"("profiles": {}})", "log:2: \"p\" is not under");
  refuses(job + R"("profiles": {"p": {"type": "composed", "seq": ["p"]}}})", "log:3: \"p\" holds itself");
  refuses(job + R"("profiles": {"p": {"type": "delay", "delay": "long"}}})", "log:3: not a Batsim workload");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace joulecast::testing
