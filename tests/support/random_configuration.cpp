#include "tests/support/random_configuration.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <random>

#include "sim/model/problem.hpp"

namespace joulecast::testing {

namespace {

double rough_messages(std::string_view kernel, double ranks, double n, double block) {
  if (kernel == "pdgesv") return n * (9 * std::sqrt(ranks) + 5 * ranks / block);
  if (kernel == "pdgemm") return 3 * ranks * n / std::min(block, 32.0);
  if (kernel == "ime-blocked") return 2.5 * ranks * n / block;
  if (kernel == "pdgemm-daemon") return 6 * ranks * n / block;
  return 2.5 * ranks * n;
}

struct Dice {
  double uniform() { return static_cast<double>(engine()) / 0x1p32; }
  double log_uniform(double low, double high) { return std::round(low * std::pow(high / low, uniform())); }
  auto one_of(const auto& choices) { return choices[engine() % choices.size()]; }

  std::string sparse_problem(std::string_view kernel, double most_messages, bool may_use_gpus) {
    std::string text;
    while (text.empty()) {
      const double ranks = log_uniform(2, 400);
      const int stencil = one_of(std::array{7, 27});
      const double side = std::round(log_uniform(4, 120) * std::cbrt(ranks));
      const double iterations = log_uniform(5, 2000);
      const double halos = (kernel == "pcg" ? 20 : 1) * std::min(ranks, stencil - 1.0) * 0.7;
      const double messages = iterations * ranks * (halos + (kernel == "spmv" ? 1 : 2 * std::log2(ranks)));
      if (messages < 40'000 || messages > most_messages || cubest_grid(static_cast<int>(ranks)).layers > side) continue;
      text = fmt::format("kernel: {}\nn: {}\nranks: {}\nstencil: {}\niterations: {}\n", kernel, side, ranks, stencil,
                         iterations);
      if (kernel != "spmv") text += one_of(std::array{"variant: classical\n", "variant: fused\n"});
      if (ranks <= 64 && may_use_gpus && uniform() < 0.4) text += "platform: a30-cluster\ndevice: gpu\n";
    }
    return text;
  }

  std::string dense_problem(std::string_view kernel, double most_messages) {
    std::string text;
    while (text.empty()) {
      const double ranks = kernel == "ime" || uniform() < 0.5 ? std::pow(log_uniform(2, 24), 2) : log_uniform(2, 600);
      const double n = log_uniform(600, 40'000);
      const double block = one_of(std::array{16, 32, 48, 64, 64, 64, 100, 128, 256});
      const double messages = rough_messages(kernel, ranks, n, block);
      if (messages < 40'000 || messages > most_messages || 24 * n * n / ranks > 3e9) continue;
      text = fmt::format("kernel: {}\nn: {}\nranks: {}\nblock: {}\n", kernel, n, ranks, block);
    }
    return text;
  }

  std::mt19937 engine;
};

}  // namespace

std::string random_scenario(const KernelTrio& kernels, unsigned seed, double most_messages, bool always_throttled) {
  Dice dice{std::mt19937(seed)};
  const std::string_view kernel = kernels.at(seed % 3);
  std::string text = kernels == sparse_kernels ? dice.sparse_problem(kernel, most_messages, !always_throttled)
                                               : dice.dense_problem(kernel, most_messages);
  if (text.contains("device: gpu")) return text;
  const auto first_socket = 1 + dice.engine() % 24;
  const std::string uneven = fmt::format("{}+{}", first_socket, dice.engine() % 25);
  text += "placement: " + dice.one_of(std::array<std::string, 5>{"24+24", "24+24", "24+0", "12+12", uneven}) + "\n";
  if (dice.uniform() < 0.25) text += "precision: single\n";
  if (kernel == "pdgemm-daemon") {
    text += dice.one_of(std::array{"broadcast: binomial\n", "broadcast: pipeline\n"});
    text += dice.one_of(
        std::array{"dvfs: none\n", "dvfs: basic\n", "dvfs: grouped\n", "dvfs: grouped\nmemory_threshold: 0.5 %\n"});
  }
  if (always_throttled) {
    // From deep in duty cycling to caps that hardly bind.
    return text + (dice.uniform() < 0.75 ? fmt::format("power_cap: {} W\n", 55 + dice.engine() % 50)
                                         : fmt::format("frequency: {} MHz\n", 1400 + 100 * (dice.engine() % 6)));
  }
  if (dice.uniform() < 0.25) text += fmt::format("power_cap: {} W\n", 65 + dice.engine() % 60);
  if (dice.uniform() < 0.1) text += "frequency: 1.6 GHz\n";
  return text;
}

}  // namespace joulecast::testing
