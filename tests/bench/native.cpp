// Compiled for this very processor, so that the yardsticks are as fast as they can be.
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <vector>

#include "kernels/ime_update.hpp"
#include "tests/bench/benchmarks.hpp"
#include "tests/support/programs.hpp"

namespace joulecast::testing {
namespace {

/// Reads and writes back every entry, as the update does, with the least possible arithmetic.
template <class Real>
[[gnu::noinline]] void scale(std::vector<Real>& values, Real factor) {
  for (Real& value : values) value *= factor;
}

/// Returns the streaming bandwidth. The two loops take turns, and each keeps its best time.
template <class Real>
double compare_update(const char* precision, std::size_t width) {
  const std::size_t rows = (1U << 30U) / sizeof(Real) / width;
  std::vector<Real> table(rows * width, 1);
  const std::vector<Real> pivot_row(width, Real{1} / 1024);
  const std::vector<Real> ones(rows, 1);
  double stream = 1e9;
  double update = 1e9;
  for (int turn = 0; turn < 10; ++turn) {
    stream = std::min(stream, seconds_of([&] { scale(table, 1 + pivot_row.front()); }));
    update = std::min(
        update, seconds_of([&] { inhibit(table.data(), rows, width, pivot_row.data(), ones.data(), ones.data()); }));
  }
  const double bytes = 2.0 * sizeof(Real) * static_cast<double>(table.size());
  fmt::print("IMe update, {}, rows of {:>5}: {:5.1f} GB/s, {:3.0f} % of streaming at {:.1f} GB/s\n", precision, width,
             bytes / update / 1e9, 100 * stream / update, bytes / stream / 1e9);
  return bytes / stream;
}

/// The kernels take turns, and each keeps its best time. The first is the yardstick.
void side_by_side(int ranks, int n, int turns, const std::vector<std::string>& kernels) {
  const Sandbox sandbox;
  std::vector<double> best(kernels.size(), 1e9);
  for (int turn = 0; turn < turns; ++turn) {
    for (std::size_t i = 0; i < kernels.size(); ++i) {
      const Json run = sandbox.native(ranks, fmt::format("{} --n {} --format json", kernels[i], n)).json();
      if (run["status"] != "ok") throw std::runtime_error(run["status"]);
      best[i] = std::min(best[i], number(run, "time_s"));
    }
  }
  for (std::size_t i = 0; i < kernels.size(); ++i)
    fmt::print("n {:>5} on {}: {:<54} {:8.3f} s {:6.2f} times the first\n", n, ranks, kernels[i], best[i],
               best[i] / best[0]);
}

}  // namespace

void bench_variants() {
  fmt::print("\n== The variants of IMe and PDGEMM on this machine's cores (several minutes)\n");
  for (const int n : {700, 4000}) {
    const int turns = n < 1000 ? 15 : 3;
    side_by_side(1, n, turns, {"pdgemm", "pdgemm-daemon"});
    side_by_side(2, n, turns, {"pdgemm", "pdgemm-daemon", "pdgemm-daemon --broadcast binomial --dvfs grouped"});
    side_by_side(2, n, turns, {"pdgemm --grid 2x1", "pdgemm-daemon --grid 2x1"});
    for (const int ranks : {1, 2}) side_by_side(ranks, n, turns, {"pdgesv", "ime-blocked"});
  }
  const double cache = std::max(1e8, static_cast<double>(sysconf(_SC_LEVEL3_CACHE_SIZE)));
  const int beyond_cache = 1000 * static_cast<int>(std::ceil(std::sqrt(1.5 * cache / 8) / 1000));
  side_by_side(1, beyond_cache, 1, {"ime-blocked", "ime", "pdgesv"});
}

void bench_native() {
  fmt::print("\n== Native kernels on one core; streaming is a[i] *= s over 1 GiB\n");
  double streaming = 0;
  for (const std::size_t width : {241, 2880, 11520}) {
    streaming = compare_update<double>("double", width);
    compare_update<float>("single", width);
  }
  const Sandbox sandbox;
  const Json ime = sandbox.native(1, "ime --n 5000 --format json").json();
  const double rate = ime["bytes"].get<double>() / ime["time_s"].get<double>();
  fmt::print("joulecast-kernel ime --n 5000: {:.1f} GB/s, {:.0f} % of streaming\n", rate / 1e9, 100 * rate / streaming);
  for (const char* kernel : {"pdgemm", "pdgesv"}) {
    for (const int ranks : {1, 2}) {
      const Json run = sandbox.native(ranks, fmt::format("{} --n 5000 --format json", kernel)).json();
      fmt::print("joulecast-kernel {} --n 5000 on {} ranks: {:.1f} Gflop/s\n", kernel, ranks,
                 run["gflops"].get<double>());
    }
  }
}

}  // namespace joulecast::testing
