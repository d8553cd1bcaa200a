// The fit and validation, on runs whose true platform is known.
#include <fmt/core.h>

#include <boost/test/unit_test.hpp>
#include <cmath>
#include <random>

#include "sim/model/layout.hpp"
#include "sim/model/parameters.hpp"
#include "tests/support/complaint.hpp"
#include "tests/support/paper_platform.hpp"

namespace joulecast::testing {
namespace {

using boost::test_tools::tolerance;

const std::string header = "kernel,precision,n,ranks,placement,time_s,time_resolution_s,window_s,package_j,dram_j\n";
const std::string counted_header = "ranks,placement,flops,dram_bytes,time_s,package_j,dram_j\n";

/// 10 s on the paper platform, with 0.2 nJ a flop.
std::string counted_row(int first, int second, double flops, double bytes, double noise = 1) {
  const auto socket = [](int ranks) { return ranks == 0 ? 30 : 40 + 5 * ranks; };
  return fmt::format("{},{}+{},{},{},10,{},{}\n", first + second, first, second, flops, bytes,
                     noise * (10 * (socket(first) + socket(second)) + 0.2e-9 * flops + 0.5e-9 * bytes),
                     noise * (200 + 1e-9 * bytes));
}

struct Fixture : PaperPlatform {
  /// Returns the report. The base is far from the paper platform in all that can be fitted.
  std::string fit(const std::string& runs, const std::string& base = "base.yaml") {
    write("base.yaml", R"(base: paper.yaml
memory: {socket_bandwidth: 100 GB/s, core_bandwidth: 15 GB/s, shared_cache: 30 MB, miss_exponent: 4}
dense: {rate: 50 Gflop/s, energy_per_flop: 0.1 nJ/flop}
streaming: {rate: 2 Gflop/s, energy_per_flop: 0.1 nJ/flop}
power: {idle: 50 W, awake: 70 W, core: 2 W, package_per_byte: 0.1 nJ/B, dram_idle: 4 W, dram_per_byte: 0.2 nJ/B}
message_overhead: 1 us
)");
    write("runs.csv", runs);
    const Output output = run("joulecast calibrate --from runs.csv --force -o fitted.yaml --base " + base);
    BOOST_TEST_REQUIRE(output.status == 0, output.err);
    fitted = read_platform(path("fitted.yaml"));
    return output.out;
  }

  [[nodiscard]] bool is_measured(const std::string& key) const {
    return fitted.provenance.at(key).standing == Standing::measured;
  }

  /// Returns whether the interval holds the true value.
  bool check_recovered(const std::string& key, double within) const {  // NOLINT(modernize-use-nodiscard)
    const double truth = parameter_named(key).get(platform);
    BOOST_TEST(is_measured(key), key);
    BOOST_TEST(std::abs(parameter_named(key).get(fitted) / truth - 1) < within,
               key << " " << parameter_named(key).get(fitted));
    const auto [low, high] = fitted.provenance.at(key).interval.value_or(std::pair(0.0, 0.0));
    return low <= truth && truth <= high;
  }

  double noise(double share) { return std::exp(std::normal_distribution(0.0, share)(engine)); }

  Platform fitted;
  std::mt19937 engine{4};  // NOLINT(cert-msc32-c, cert-msc51-cpp): repeatable on purpose
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(fit_test, Fixture)

BOOST_AUTO_TEST_CASE(known_parameters_are_recovered_from_noisy_runs_of_which_some_are_slow) {
  write("truth.yaml",
        "base: paper.yaml\nmemory: {shared_cache: 12 MB, miss_exponent: 2}\nstreaming: {rate: 4 Gflop/s, "
        "energy_per_flop: 1 nJ/flop}\n"
        "message_overhead: 8 us\n");
  platform = read_platform(path("truth.yaml"));
  std::string runs = header;
  int count = 0;
  for (const Json& row : simulate("platform: truth.yaml\nkernel: [ime, pdgesv]\nprecision: [double, single]\n"
                                  "n: [1200, 2400, 6000]\nranks: [1, 4, 16]\nplacement: [4+0, 2+2]\n")) {
    // A slow run polls for longer, as does every run during its set-up.
    const double time = row["time_s"].get<double>() * (++count % 8 == 0 ? 1.3 : 1);
    const double polled = 1.1 * time - row["time_s"].get<double>();
    const Layout layout(row["ranks"], row["placement"] == "4+0" ? Placement{4, 0} : Placement{2, 2});
    const double floor = 30.0 * layout.sockets() + 10 * layout.busy_sockets() + 5 * layout.ranks();
    runs += fmt::format("{},{},{},{},{},{},0,{},{},{}\n", row["kernel"].dump(), row["precision"].dump(),
                        row["n"].dump(), row["ranks"].dump(), row["placement"].dump(), time * noise(0.015), 1.1 * time,
                        (row["package_j"].get<double>() + floor * polled) * noise(0.01),
                        (row["dram_j"].get<double>() + 10 * layout.sockets() * polled) * noise(0.01));
  }
  fit(runs);
  int covered = 0;
  for (const char* key : {"memory.socket_bandwidth", "memory.core_bandwidth", "dense.rate", "dense.single_speedup",
                          "streaming.rate", "power.idle", "power.awake", "power.dram_idle", "power.dram_per_byte"}) {
    covered += check_recovered(key, 0.05) ? 1 : 0;
  }
  for (const char* key : {"memory.shared_cache", "message_overhead", "power.core", "dense.energy_per_flop",
                          "streaming.energy_per_flop", "power.package_per_byte"}) {
    covered += check_recovered(key, 0.15) ? 1 : 0;
  }
  BOOST_TEST(covered >= 12);
  BOOST_TEST(!is_measured("network.bandwidth"));
  BOOST_TEST(fitted.calibrated.value_or(Calibration()).ranks.most == 16);
}

BOOST_AUTO_TEST_CASE(the_response_to_caps_and_clocks_is_recovered) {
  write("truth.yaml",
        "base: paper.yaml\nclock: {power_exponent: 1.3, bandwidth_exponent: 0.25}\ndense: {turbo: 2.6 GHz}\n");
  platform = read_platform(path("truth.yaml"));
  std::string runs = "kernel,n,ranks,placement,power_cap_w,frequency_ghz,time_s,package_j,dram_j\n";
  for (const char* settings : {"placement: [4+0, 2+2, 1+0]\nfrequency: [auto, 1 GHz, 1.5 GHz, 2 GHz]",
                               "placement: 4+0\npower_cap: [48 W, 55 W, 62 W, 80 W]"}) {
    for (const Json& row : simulate(
             fmt::format("platform: truth.yaml\nkernel: [ime, pdgemm]\nn: [3000, 4000]\nranks: 4\n{}\n", settings))) {
      const auto cell = [&](const char* column) { return row[column].is_null() ? "" : row[column].dump(); };
      const double pace = noise(0.005);
      runs += fmt::format("{},{},4,{},{},{},{},{},{}\n", cell("kernel"), cell("n"), cell("placement"),
                          cell("power_cap_w"), cell("frequency_ghz"), number(row, "time_s") * pace,
                          number(row, "package_j") * pace * noise(0.003), number(row, "dram_j") * pace * noise(0.003));
    }
  }
  fit(runs);
  for (const char* key :
       {"clock.power_exponent", "clock.bandwidth_exponent", "dense.turbo", "dense.rate", "power.awake", "power.idle"})
    check_recovered(key, 0.06);
  BOOST_TEST(fitted.model_error.value_or(1) < 0.02);
}

BOOST_AUTO_TEST_CASE(a_programs_runs_between_its_two_ends_are_predicted_from_those) {
  // On 4 cores of one socket it computes for 10 s with 5 W each, at the base clock. The other socket is empty.
  std::string runs = "program,ranks,placement,frequency_ghz,power_cap_w,time_s,package_j\nlonely,4,4+0,,,5,500\n";
  for (const double speed : {0.5, 0.6, 0.75, 1.0}) {
    const double watts = 40 + speed * speed * (20 + 20 * speed);
    runs += fmt::format("clocked,4,4+0,{0},none,{1},{2}\ncapped,4,4+0,auto,{3},{1},{2}\n", 2 * speed, 10 / speed,
                        (watts + 30) * 10 / speed, speed < 1 ? watts : 100);
  }
  write("runs.csv", runs);
  const Output output = run("joulecast validate paper.yaml runs.csv --format json");
  check_contains(output.err,
                 "5 of 9 runs left out (1 of a program with under 3 caps or clocks, 4 that show a program's work)");
  const Json compared = output.json()["runs"];
  BOOST_TEST(compared.size() == 4);
  for (const Json& each : compared)
    BOOST_TEST(std::abs(number(each, "time_error")) + std::abs(number(each, "power_error")) < 0.015, each);
}

BOOST_AUTO_TEST_CASE(the_ends_of_a_series_of_caps_and_clocks_are_its_slowest_and_fastest_run) {
  write("runs.csv",
        "run,program,ranks,placement,power_cap_w,frequency_ghz,time_s\na,x,4,4+0,,,10\nb,x,4,4+0,,1.8,11\nc,x,4,4+0,45,"
        ",20\n");
  BOOST_TEST(run("joulecast validate paper.yaml runs.csv --format json").json()["runs"][0]["run"] == "b");
}

BOOST_AUTO_TEST_CASE(intervals_hold_the_truth_about_19_times_in_20) {
  int covered = 0;
  for (int trial = 0; trial < 20; ++trial) {
    std::string runs = counted_header;
    for (int row = 0; row < 60; ++row) {
      runs += counted_row(1 + row % 4, row % 5, 1e12 * noise(0.7), 2e11 * noise(0.7), noise(0.02));
    }
    fit(runs);
    for (const char* key :
         {"power.idle", "power.awake", "power.core", "streaming.energy_per_flop", "power.dram_idle"}) {
      covered += check_recovered(key, 0.3) ? 1 : 0;
    }
    BOOST_TEST(!is_measured("streaming.rate"));
  }
  BOOST_TEST(covered >= 86);
}

BOOST_AUTO_TEST_CASE(values_that_the_runs_cannot_separate_are_named_and_still_explain_the_runs) {
  // Always 4 ranks on each socket, and no empty one.
  std::string runs = counted_header;
  for (int row = 0; row < 30; ++row) runs += counted_row(4, 4, 1e12 * noise(0.7), 2e11 * noise(0.7));
  check_contains(fit(runs), "which cannot separate it from power.core");
  BOOST_TEST((!is_measured("power.awake") && !is_measured("power.core") && !is_measured("power.idle")));
  BOOST_TEST((fitted.power.awake + 4 * fitted.power.core).value == 60.0, tolerance(0.02));
  check_recovered("power.dram_per_byte", 0.02);
}

BOOST_AUTO_TEST_CASE(one_run_cannot_split_its_power_however_good_the_guesses) {
  fit(header + "pdgesv,double,8000,8,4+4,5,0,5,900,120\n");
  for (const Parameter& parameter : parameters_of(fitted)) {
    if (parameter.evidence == Evidence::energy) BOOST_TEST(!is_measured(parameter.key), parameter.key);
  }
}

BOOST_AUTO_TEST_CASE(set_clocks_lift_an_assumed_turbo_limit_and_capped_runs_and_odd_columns_are_named) {
  // 10 Gflop/s at the base clock of 2 GHz.
  check_contains(fit("kernel,n,ranks,placement,time_s,frequency_ghz,power_cap_w,nb\npdgemm,1000,1,1+0,0.2,2,,\n"
                     "pdgemm,1000,1,1+0,0.125,3.2,,\npdgemm,1000,1,1+0,0.1,4,,\npdgemm,1000,1,1+0,0.3,,75,\n"),
                 "1 under a cap, at a clock that cannot be told");
  BOOST_TEST(fitted.dense.rate.value == 10e9, tolerance(0.01));
  check_contains(run("joulecast validate fitted.yaml runs.csv").err, "these columns are not read: \"nb\"");
}

BOOST_AUTO_TEST_CASE(whole_seconds_weigh_less_than_a_precise_time) {
  // One core at 10 Gflop/s: 0.2 s precisely, and runs of 1.6 to 2.45 s that all read 2 s.
  std::string runs = header + "pdgemm,double,1000,1,1+0,0.2,0,,,\n";
  for (const int n : {2000, 2010, 2020, 2030, 2040}) runs += fmt::format("pdgemm,double,{},1,1+0,2,1,,,\n", n);
  check_contains(fit(runs), "power is still assumed");
  BOOST_TEST(fitted.dense.rate.value == 10e9, tolerance(0.05));
  BOOST_TEST(!is_measured("power.core"));
}

BOOST_AUTO_TEST_CASE(short_negative_and_disturbed_runs_are_left_out_and_counted_and_absent_dram_is_not_fitted) {
  const std::string report = fit(
      "kernel,n,ranks,placement,time_s,time_resolution_s,package_j,dram_j,other_load\n"
      "idle,,1,1+0,10,0,600,0,\npolling,,8,4+4,10,0,1200,,\npolling,,2,1+1,10,0,900,,\npolling,,2,1+1,10,0,-257848,,\n"
      "polling,,3,2+1,10,0,5000,,2\nime,50,1,1+0,0.0001,0,0.06,,\nime,500,1,1+0,0,1,70,,\n");
  check_contains(report,
                 "4 of 7 runs left out (1 measured on a busy node, 2 too short to time, 1 with a negative energy)");
  BOOST_TEST(fitted.power.idle.value == 30.0, tolerance(0.02));
  BOOST_TEST(fitted.power.core.value == 5.0, tolerance(0.1));
  BOOST_TEST(fitted.power.dram_idle.value == 4.0);
  BOOST_TEST(!is_measured("power.dram_idle"));
}

BOOST_AUTO_TEST_CASE(a_ping_pong_fits_its_own_link_and_no_other) {
  std::string log = "# OSU MPI Latency Test\n";
  for (long size = 1; size < 10'000'000; size *= 2) {
    const auto bytes = static_cast<double>(size);
    log += fmt::format("{} {:.2f}\n", size, 2 + 6 * bytes / (bytes + 8000) + (bytes + 16) / 5e3);
  }
  fit(log, "generic");
  BOOST_TEST(fitted.network.latency.value == 2e-6, tolerance(0.02));
  BOOST_TEST(fitted.network.bulk_latency.value == 8e-6, tolerance(0.05));
  BOOST_TEST(fitted.network.bandwidth.value == 5e9, tolerance(0.02));
  BOOST_TEST(!is_measured("within_socket.latency"));
}

BOOST_AUTO_TEST_CASE(an_assumed_tdp_gives_way_to_what_was_measured) {
  fit("kernel,ranks,placement,time_s,package_j\npolling,64,64,10,3000\npolling,1,1,10,1000\n", "generic");
  BOOST_TEST(fitted.node.sockets == 1);
  BOOST_TEST(fitted.socket.cores == 64);
  BOOST_TEST(fitted.socket.tdp.value >= 295);
}

BOOST_AUTO_TEST_CASE(no_file_is_overwritten_unasked_and_runs_that_cannot_be_are_named) {
  write("runs.csv", header + "ime,double,900,6,4+4,2,0,,,\n");
  const auto check_refused = [&](const std::string& arguments, const std::string& message) {
    const Output output = run("joulecast calibrate " + arguments);
    BOOST_TEST(output.status == 2);
    check_contains(output.err, message);
  };
  check_refused("--from runs.csv -o paper.yaml", "paper.yaml: exists; choose another -o, or add --force");
  check_refused("--quick -o paper.yaml", "paper.yaml: exists");
  check_refused("--from runs.csv -o runs.csv --force", "must end in .yaml");
  check_refused("--from runs.csv -o paper.yaml --force", "runs.csv:2: rank count: ime needs a square");
  BOOST_TEST(read("paper.yaml") == paper_platform_text);
  write("runs.csv", header + "ime,double,900,36,36+0,2,0,,,\n");
  check_refused("--from runs.csv --base marconi-a3 -o new.yaml", "runs.csv:2: the run does not fit marconi-a3");
  write("runs.csv", header + "ime,double,90,1,1+0,0,1,,,\n");
  check_refused("--from runs.csv -o new.yaml", "nothing to fit; 1 of 1 runs left out");
}

BOOST_AUTO_TEST_CASE(validation_compares_over_the_window_and_summarises) {
  // The paper platform takes 0.2 s and 21.048 J, and polls at 95 W during the 0.1 s of set-up.
  write("runs.csv", header + "pdgemm,double,1000,1,1+0,0.25,0,0.35,30,10\npdgemm,double,1000,1,1+0,0.4,0,0.5,40,10\n");
  const Json all = run("joulecast validate paper.yaml runs.csv --format json").json();
  BOOST_TEST(all["runs"][0]["time_error"].get<double>() == -0.2, tolerance(1e-5));
  BOOST_TEST(all["runs"][0]["predicted_energy_j"].get<double>() == 30.548, tolerance(1e-5));
  BOOST_TEST(all["runs"][0]["predicted_power_w"].get<double>() == 30.548 / 0.3, tolerance(1e-5));
  BOOST_TEST(all["summary"][0]["median_error"].get<double>() == 0.35, tolerance(1e-5));
  BOOST_TEST(all["summary"][0]["p90_error"].get<double>() == 0.47, tolerance(1e-5));
  const Output fastest = run("joulecast validate paper.yaml runs.csv --fastest");
  check_contains(fastest.out, "-20.0 %");
  check_contains(fastest.err, "1 not the fastest repeat");
  BOOST_TEST(run("joulecast validate paper.yaml runs.csv --min-time 1s").status == 2);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace joulecast::testing
