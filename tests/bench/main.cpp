#include <fmt/core.h>

#include <cstdio>
#include <exception>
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
    if (!name.empty() && name != "native" && name != "campaign" && name != "accuracy" && name != "campaign-accuracy") {
      fmt::print(stderr,
                 "usage: scripts/bench [native | campaign | accuracy [FIRST_SEED [COUNT]] | campaign-accuracy]\n");
      return 2;
    }
    if (name.empty() || name == "native") bench::bench_native();
    if (name.empty() || name == "campaign") bench::bench_campaign();
    if (name.empty() || name == "accuracy") bench::bench_accuracy(number(1, 1000), number(2, 120));
    if (name == "campaign-accuracy") bench::bench_campaign_accuracy();
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
  return 0;
}
