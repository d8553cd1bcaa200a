#include "tests/support/schedules.hpp"

#include <fmt/core.h>

#include <boost/algorithm/string/replace.hpp>
#include <stdexcept>

#include "tests/bench/benchmarks.hpp"

namespace joulecast::testing {
namespace {

Output simulated(const Sandbox& sandbox, const std::string& scenario) {
  sandbox.write("study.yaml", scenario);
  Output output = sandbox.run("joulecast simulate study.yaml --format json");
  if (output.status != 0) throw std::runtime_error(output.err);
  return output;
}

void time_one(const Sandbox& sandbox, const std::string& title, const std::string& scenario) {
  const Output output = simulated(sandbox, scenario);
  const double jobs = number(output.json()[0], "jobs");
  fmt::print("{:<56} {:>8} jobs {:6.2f} s elapsed {:6.2f} s CPU {:5.0f} MB {:>8.0f} jobs/s\n", title, jobs,
             output.wall_seconds, output.cpu_seconds, output.peak_bytes / 1e6, jobs / output.wall_seconds);
}

/// Writes the last run's jobs as sacct and Batsim would have them.
void convert(const Sandbox& sandbox) {
  const Output output = sandbox.run(R"sh(
    TZ=UTC gawk -F, 'function at(t) { return strftime("%Y-%m-%dT%H:%M:%S", 1704067200 + t) }
      NR == 1 { print "JobID|State|Submit|Start|End|ElapsedRaw|TimelimitRaw|NNodes|NCPUS|ConsumedEnergyRaw|NodeList"; next }
      { gsub(" ", ",", $15); printf "%s|COMPLETED|%s|%s|%s|%d|%d|%d|%d|%.0f|n[%s]\n", $1, at($4), at($9), at($11), $10, $6 / 60, $5, 48 * $5, $16, $15 }
      ' results/study/easy/jobs.csv >log.sacct
    gawk -F, 'NR == 1 { printf "{\"nb_res\": 3188, \"jobs\": ["; next }
      { printf "%s\n{\"id\": %s, \"subtime\": %s, \"res\": %s, \"walltime\": %s, \"profile\": \"%s\"}", (NR > 2 ? "," : ""), $1, $4, $5, $6, $10; used[$10] }
      END { printf "], \"profiles\": {"; for (p in used) printf "%s\n\"%s\": {\"type\": \"delay\", \"delay\": %s}", (n++ ? "," : ""), p, p; print "}}" }
      ' results/study/easy/jobs.csv >log.json)sh");
  if (output.status != 0) throw std::runtime_error(output.err);
}

void print_savings(const Sandbox& sandbox, const std::string& title, const std::string& scenario,
                   const char* forecasts) {
  const Json rows =
      simulated(
          sandbox,
          fmt::format("{}policy: [easy, least-carbon, least-cost]\nsuspend_cost: [0 s, 60 s, none]\nforecast: {}\n",
                      scenario, forecasts))
          .json();
  const Json& easy = rows[0];
  fmt::print("\n{}\n  easy: {:.0f} kg, {:.0f} {}; {} late, mean wait {:.1f} h, longest {:.1f} h\n", title,
             number(easy, "carbon_kg"), number(easy, "cost"), easy["currency"].get<std::string>(),
             easy["late_jobs"].dump(), number(easy, "mean_wait_s") / 3600, number(easy, "max_wait_s") / 3600);
  const auto percent = [&](double part, const char* whole) { return 100 * part / number(easy, whole); };
  fmt::print(
      "  the bounds save {:.1f} % of carbon and {:.1f} % of cost; idle nodes emit {:.1f} %, and shutting them down "
      "saves {:.1f} %\n",
      100 - percent(number(easy, "carbon_bound_kg"), "carbon_kg"), 100 - percent(number(easy, "cost_bound"), "cost"),
      percent(number(easy, "idle_carbon_kg"), "carbon_kg"),
      percent(number(easy, "shutdown_carbon_saving_kg"), "carbon_kg"));
  for (const Json& row : rows) {
    if (row["policy"] == "easy") continue;
    const bool is_carbon = row["policy"] == "least-carbon";
    const bool is_fair =
        row["late_jobs"] <= easy["late_jobs"] && number(row, "max_wait_s") <= number(easy, "max_wait_s") + 86400;
    fmt::print(
        "  {:<13}{:<12} resume {:>4}: {:4.1f} % of the total, {:3.0f} % of the bound; {:>4} late, mean wait {:4.1f} h, "
        "longest {:5.1f} h{}\n",
        row["policy"].get<std::string>(), row["forecast"].get<std::string>(), row["suspend_cost_s"].dump(),
        is_carbon ? percent(number(row, "carbon_saving_kg"), "carbon_kg") : percent(number(row, "cost_saving"), "cost"),
        100 * number(row, is_carbon ? "carbon_saving_of_bound" : "cost_saving_of_bound"), row["late_jobs"].dump(),
        number(row, "mean_wait_s") / 3600, number(row, "max_wait_s") / 3600,
        is_fair ? "" : "  MISSES THE AIM FOR WAITS");
  }
}

std::string signals(const char* zone, const char* prices) {
  return fmt::format(
      "platform: marconi-a3\ncarbon: {{file: {0}/grid/{1}_2024_hourly.csv, repeat: true}}\nprice: {{file: "
      "{0}/grid/{2}, repeat: true}}\n",
      JOULECAST_DATA, zone, prices);
}

}  // namespace

void bench_schedule_speed() {
  fmt::print("\n== Schedules, with carbon, cost and all output\n");
  const Sandbox sandbox;
  for (const char* policy : {"easy", "conservative", "least-carbon", "least-carbon\nsuspend_cost: 60 s"}) {
    time_one(sandbox, "KTH, " + boost::replace_all_copy(std::string(policy), "\n", ", "),
             kth_scenario() + "policy: " + policy);
  }
  const std::string site = signals("IT", "smard_2024_hourly.csv, column: Italien") + "nodes: 3188\nstart: 2024-01-01\n";
  const auto time_random = [&](int jobs, double load, const std::string& more) {
    sandbox.write("log.swf", random_swf(jobs, jobs, 3188, load));
    time_one(sandbox, fmt::format("load {}, {}", load, boost::replace_all_copy(more, "\n", ", ")),
             site + "jobs: log.swf\npolicy: " + more);
  };
  for (const double load : {2.0, 0.8}) {
    for (const int jobs : {250'000, 500'000, 1'000'000}) time_random(jobs, load, "easy");
  }
  convert(sandbox);
  for (const char* file : {"log.sacct", "log.json"})
    time_one(sandbox, fmt::format("the last of those as {}", file), site + "policy: easy\njobs: " + file);
  time_random(1'000'000, 2, "easy\npower_budget: 900 kW");
  for (const int jobs : {50'000, 100'000, 200'000}) time_random(jobs, 0.7, "least-carbon");
  time_random(100'000, 2, "conservative");
}

void bench_schedule_savings() {
  fmt::print("\n== What least-carbon and least-cost save (several minutes)\n");
  const Sandbox sandbox;
  print_savings(sandbox, "KTH-SP2 in Italy", kth_scenario(), "[perfect, persistence]");
  const std::string power = "job_power: 330 W\nidle_power: 130 W\n";
  const std::string kth = power + "jobs: " JOULECAST_DATA "/jobs/KTH-SP2.swf\n";
  print_savings(sandbox, "KTH-SP2 from July, German carbon and prices",
                signals("DE", "smard_2024_hourly.csv, column: Deutschland") + kth + "start: 2024-07-01\n", "perfect");
  print_savings(sandbox, "KTH-SP2 from April, Italian carbon, French prices of 2022",
                signals("IT", "entsoe_FR_2022.csv, gaps: previous") + kth + "start: 2024-04-03 09:00\n", "perfect");
  print_savings(sandbox, "CEA Curie in September, Italy",
                signals("IT", "smard_2024_hourly.csv, column: Italien") + power +
                    "jobs: " JOULECAST_DATA "/jobs/CEA-Curie-15000.swf\nprocessors_per_node: 16\nstart: 2024-09-02\n",
                "perfect");
  for (const double load : {0.5, 0.8}) {
    sandbox.write("log.swf", random_swf(77, 30'000, 200, load));
    print_savings(
        sandbox, fmt::format("Random jobs at a load of {}, Germany", load),
        signals("DE", "smard_2024_hourly.csv, column: Deutschland") + power + "jobs: log.swf\nstart: 2024-02-01\n",
        "perfect");
  }
}

}  // namespace joulecast::testing
