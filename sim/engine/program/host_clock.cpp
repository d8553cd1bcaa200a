#include "sim/engine/program/host_clock.hpp"

#include <algorithm>
#include <ctime>
#include <utility>
#include <vector>

#include "kernels/program_probes.hpp"

namespace joulecast {
namespace {

Seconds read(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return Seconds(static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec));
}

template <class Action>
Seconds median_time(Action action, Seconds for_all) {
  std::vector<Seconds> times;
  const Seconds end = host_time() + for_all;
  do {
    const Seconds start = host_time();
    action();
    times.push_back(host_time() - start);
  } while (host_time() < end);
  const auto median = times.begin() + std::ssize(times) / 2;
  std::ranges::nth_element(times, median);
  return *median;
}

}  // namespace

Seconds host_time() {
  // The elapsed time is cheap to read, and differs from processor time only across a long step.
  constexpr Seconds long_step(1e-4);
  static Seconds last = read(CLOCK_MONOTONIC);
  static Seconds lost = last - read(CLOCK_PROCESS_CPUTIME_ID);
  const Seconds before = std::exchange(last, read(CLOCK_MONOTONIC));
  if (last - before <= long_step) return last - lost;
  const Seconds on_processor = read(CLOCK_PROCESS_CPUTIME_ID);
  // That system call must not count toward the next step.
  last = read(CLOCK_MONOTONIC);
  lost = std::min(last - on_processor, lost + (last - before));
  return last - lost;
}

FlopsPerSecond host_rate() {
  return PlainProbe::work(PlainProbe::usual_rows).flops /
         median_time(PlainProbe(PlainProbe::usual_rows), Seconds(0.04));
}

Seconds reading_time() {
  return median_time([] {}, Seconds(1e-4));
}

}  // namespace joulecast
