#include "sim/engine/program/host_clock.hpp"

#include <algorithm>
#include <ctime>
#include <vector>

#include "kernels/sparse/loops.hpp"

namespace joulecast {
namespace {

Seconds read(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return Seconds(static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec));
}

}  // namespace

Seconds host_time() {
  // The elapsed time is cheap to read, and differs from processor time only across a long step.
  constexpr Seconds long_step(1e-4);
  static Seconds last = read(CLOCK_MONOTONIC);
  static Seconds lost = last - read(CLOCK_PROCESS_CPUTIME_ID);
  const Seconds now = read(CLOCK_MONOTONIC);
  if (now - last > long_step) lost = std::min(now - read(CLOCK_PROCESS_CPUTIME_ID), lost + (now - last));
  last = now;
  return now - lost;
}

FlopsPerSecond host_rate() {
  constexpr int side = 14, rows = side * side * side;
  Csr<double> matrix;
  for (int row = 0; row < rows; ++row) {
    for (const int step : {-side * side, -side, -1, 0, 1, side, side * side})
      matrix.add((row + step + rows) % rows, step == 0 ? 6 : -1);
    matrix.end_row();
  }
  const std::vector<double> x(rows, 1);
  std::vector<double> y(rows);
  std::vector<Seconds> times;
  for (const Seconds end = host_time() + Seconds(0.04); host_time() < end;) {
    const Seconds start = host_time();
    Loops<double>::multiply_inner(matrix, {Form::product, x, y});
    times.push_back(host_time() - start);
  }
  const auto median = times.begin() + std::ssize(times) / 2;
  std::ranges::nth_element(times, median);
  return Flops(2.0 * matrix.entries()) / *median;
}

}  // namespace joulecast
