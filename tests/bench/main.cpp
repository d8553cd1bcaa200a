#include <fmt/core.h>

#include <cstdio>
#include <exception>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "tests/bench/benchmarks.hpp"

int main(int argc, char** argv) {
  namespace bench = joulecast::testing;
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  try {
    const std::vector<std::string> arguments(argv + 1, argv + argc);
    const std::string name = arguments.empty() ? "" : arguments.front();
    const auto number = [&](std::size_t position, unsigned fallback) {
      return position < arguments.size() ? static_cast<unsigned>(std::stoul(arguments[position])) : fallback;
    };
    const std::map<std::string, std::function<void()>> benchmarks = {
        {"accuracy", [&] { bench::bench_accuracy(number(1, 1000), number(2, 150)); }},
        {"calibration", bench::bench_calibration},
        {"campaign", bench::bench_campaign},
        {"campaign-accuracy", bench::bench_campaign_accuracy},
        {"cap-accuracy", [&] { bench::bench_cap_accuracy(number(1, 7000), number(2, 90)); }},
        {"cap-response", bench::bench_cap_response},
        {"caps", bench::bench_caps},
        {"findings", bench::bench_findings},
        {"monitor", bench::bench_monitor},
        {"native", bench::bench_native},
        {"program-accuracy", bench::bench_program_accuracy},
        {"program-speed", bench::bench_program_speed},
        {"schedule-savings", bench::bench_schedule_savings},
        {"schedule-speed", bench::bench_schedule_speed},
        {"sparse", bench::bench_sparse},
        {"sparse-accuracy",
         [&] { bench::bench_other_accuracy(bench::sparse_kernels, number(1, 11000), number(2, 60)); }},
        {"sparse-sweeps", bench::bench_sparse_sweeps},
        {"validation", bench::bench_validation},
        {"variant-accuracy",
         [&] { bench::bench_other_accuracy(bench::variant_kernels, number(1, 9000), number(2, 120)); }},
        {"variants", bench::bench_variants}};
    if (name.empty()) {
      for (const char* each : {"native", "campaign", "accuracy", "monitor"}) benchmarks.at(each)();
    } else if (benchmarks.contains(name)) {
      benchmarks.at(name)();
    } else {
      fmt::print(stderr,
                 "usage: scripts/bench [NAME], or scripts/bench accuracy [FIRST_SEED [COUNT]]; the names are:\n");
      for (const auto& [each, benchmark] : benchmarks) fmt::print(stderr, "  {}\n", each);
      return 2;
    }
  } catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
    return 1;
  }
  return 0;
}
