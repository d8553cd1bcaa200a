#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <boost/algorithm/string/replace.hpp>
#include <cmath>
#include <future>
#include <thread>

#include "tests/bench/benchmarks.hpp"
#include "tests/support/programs.hpp"
#include "tests/support/random_configuration.hpp"

namespace joulecast::testing {
namespace {

struct Comparison {
  std::string scenario;
  double time = 0;  // relative errors
  double energy = 0;
  double estimate = 0;

  [[nodiscard]] double worse() const { return std::max(std::abs(time), std::abs(energy)); }
};

void compare(std::vector<Comparison>& all) {
  std::atomic<std::size_t> next = 0;
  const auto work = [&] {
    const Sandbox sandbox;
    for (std::size_t i = next++; i < all.size(); i = next++) {
      const Json sampled = sandbox.simulate(all[i].scenario)[0];
      const Json full = sandbox.simulate(all[i].scenario, "full")[0];
      all[i].time = sampled["time_s"].get<double>() / full["time_s"].get<double>() - 1;
      all[i].energy = sampled["energy_j"].get<double>() / full["energy_j"].get<double>() - 1;
      all[i].estimate = sampled["sampling_error"];
    }
  };
  std::vector<std::future<void>> workers(std::thread::hardware_concurrency());
  for (auto& worker : workers) worker = std::async(std::launch::async, work);
  for (auto& worker : workers) worker.get();
}

void print(const Comparison& one) {
  fmt::print("time {:+5.2f} %  energy {:+5.2f} %  estimate {:4.2f} %  {}\n", 100 * one.time, 100 * one.energy,
             100 * one.estimate, boost::replace_all_copy(one.scenario, "\n", "  "));
}

void summarise(std::string_view kernel, std::vector<Comparison> some) {
  std::erase_if(some, [&](const Comparison& one) {
    return !kernel.empty() && !contains(one.scenario, fmt::format("kernel: {}\n", kernel));
  });
  if (some.empty()) return;
  const auto percent = [&](double Comparison::* field, double quantile) {
    std::ranges::sort(some, {}, [&](const Comparison& one) { return std::abs(one.*field); });
    return 100 * std::abs(some[std::lround(quantile * static_cast<double>(some.size() - 1))].*field);
  };
  const auto covered = std::ranges::count_if(some, [](const Comparison& one) { return one.worse() <= one.estimate; });
  fmt::print("{:<13} {:>4} {:>9.2f} {:>6.2f} {:>11.2f} {:>6.2f} {:>13.2f} {:>8}\n", kernel.empty() ? "all" : kernel,
             some.size(), percent(&Comparison::time, 0.5), percent(&Comparison::time, 1),
             percent(&Comparison::energy, 0.5), percent(&Comparison::energy, 1), percent(&Comparison::estimate, 0.5),
             covered);
}

void compare_random(const KernelTrio& kernels, unsigned first_seed, unsigned count, bool always_throttled) {
  std::vector<Comparison> all(count);
  for (unsigned i = 0; i < count; ++i)
    all[i].scenario = random_scenario(kernels, first_seed + i, 2e6, always_throttled);
  compare(all);
  fmt::print("kernel        runs  time: med  worst  energy: med  worst  estimate: med  covered\n");
  for (const std::string_view kernel : kernels) summarise(kernel, all);
  summarise("", all);
  std::ranges::sort(all, std::greater(), &Comparison::worse);
  fmt::print("the worst:\n");
  std::for_each_n(all.begin(), std::min(5U, count), print);
}

}  // namespace

void bench_accuracy(unsigned first_seed, unsigned count) {
  fmt::print("\n== sampled against full on random configurations, errors in % (several minutes)\n");
  compare_random(reference_kernels, first_seed, count, false);
}

void bench_cap_accuracy(unsigned first_seed, unsigned count) {
  fmt::print("\n== sampled against full under random caps and clocks, errors in % (several minutes)\n");
  compare_random(reference_kernels, first_seed, count, true);
}

void bench_other_accuracy(const KernelTrio& kernels, unsigned first_seed, unsigned count) {
  fmt::print("\n== sampled against full on {}, {} and {}, errors in % (several minutes)\n", kernels[0], kernels[1],
             kernels[2]);
  compare_random(kernels, first_seed, count, false);
  fmt::print("each under a cap or at a set clock:\n");
  compare_random(kernels, first_seed + count, count / 2, true);
}

void bench_campaign_accuracy() {
  fmt::print("\n== sampled against full on runs of the campaign (several minutes)\n");
  std::vector<Comparison> all;
  for (const auto& [ranks, n, placement] : {std::tuple(1296, 8640, "24+24"), std::tuple(576, 8640, "24+0"),
                                            std::tuple(144, 34560, "24+24"), std::tuple(144, 17280, "12+12")}) {
    for (const char* kernel : {"ime", "pdgesv"}) {
      all.push_back({fmt::format("kernel: {}\nn: {}\nranks: {}\nplacement: {}\n", kernel, n, ranks, placement)});
    }
  }
  compare(all);
  std::ranges::for_each(all, print);
}

}  // namespace joulecast::testing
