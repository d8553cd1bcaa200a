// Every clock shows simulated time, processor time too: a rank computes or polls for all of its run.
#include <pthread.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/times.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <climits>
#include <cmath>
#include <ctime>
#include <map>

#include "sim/engine/program/program_rank.hpp"
#include "sim/io/smpi_files.hpp"

namespace joulecast {
namespace {

constexpr long nanoseconds = 1'000'000'000;

long count_of(const timespec& time) { return time.tv_sec * nanoseconds + time.tv_nsec; }

/// In nanoseconds. Clocks other than those of processor time start where the real ones stood.
long read_clock(clockid_t clock) {
  timespec real{};
  ProgramRank* const rank = ProgramRank::running();
  if (rank == nullptr) {
    clock_gettime(clock, &real);
    return count_of(real);
  }
  static std::map<clockid_t, long> starts = {{CLOCK_PROCESS_CPUTIME_ID, 0}, {CLOCK_THREAD_CPUTIME_ID, 0}};
  if (!starts.contains(clock) && clock_gettime(clock, &real) == 0) starts[clock] = count_of(real);
  return std::lround(rank->now().value * nanoseconds) + starts[clock];
}

timespec timespec_of(long count) { return {count / nanoseconds, count % nanoseconds}; }
timeval timeval_of(long count) { return {count / nanoseconds, count % nanoseconds / 1000}; }

int pause_for(long count) {
  const timespec real = timespec_of(count);
  if (ProgramRank::running() == nullptr) return nanosleep(&real, nullptr);
  ProgramRank::running()->sleep(Seconds(static_cast<double>(std::max(0L, count)) / nanoseconds));
  return 0;
}

double wall_time() { return static_cast<double>(read_clock(CLOCK_THREAD_CPUTIME_ID)) / nanoseconds; }
double wall_tick() { return finest_time.value; }

int get_time(clockid_t clock, timespec* time) {
  *time = timespec_of(read_clock(clock));
  return 0;
}

int get_time_of_day(timeval* time, void* /*zone*/) {
  if (time != nullptr) *time = timeval_of(read_clock(CLOCK_REALTIME));
  return 0;
}

time_t get_seconds(time_t* copy) {
  const time_t seconds = read_clock(CLOCK_REALTIME) / nanoseconds;
  if (copy != nullptr) *copy = seconds;
  return seconds;
}

int get_usage(int who, rusage* usage) {
  const int error = getrusage(who, usage);
  if (error != 0 || who == RUSAGE_CHILDREN) return error;
  usage->ru_utime = timeval_of(read_clock(CLOCK_PROCESS_CPUTIME_ID));
  usage->ru_stime = {};
  return 0;
}

clock_t get_ticks(tms* ticks) {
  const long tick = nanoseconds / sysconf(_SC_CLK_TCK);
  if (ticks != nullptr) *ticks = {read_clock(CLOCK_PROCESS_CPUTIME_ID) / tick, 0, 0, 0};
  return read_clock(CLOCK_MONOTONIC) / tick;
}

int sleep_on(clockid_t clock, int flags, const timespec* time, timespec* /*left*/) {
  return pause_for(count_of(*time) - (flags == TIMER_ABSTIME ? read_clock(clock) : 0)) == 0 ? 0 : errno;
}

/// The deadline is in simulated time.
int wait_until(pthread_cond_t* condition, pthread_mutex_t* mutex, clockid_t clock, const timespec* deadline) {
  const long left = std::clamp(deadline->tv_sec < 8 * nanoseconds ? count_of(*deadline) - read_clock(clock) : LONG_MAX,
                               0L, nanoseconds * nanoseconds);
  timespec real{};
  clock_gettime(clock, &real);
  real = timespec_of(count_of(real) + left);
  const int error = pthread_cond_clockwait(condition, mutex, clock, &real);
  if (error == ETIMEDOUT && ProgramRank::running() != nullptr) pause_for(left);
  return error;
}

int wait_until_on_own_clock(pthread_cond_t* condition, pthread_mutex_t* mutex, const timespec* deadline) {
  // No function tells a condition's clock, but the monotonic one counts from the boot and not from 1970.
  const clockid_t clock = deadline->tv_sec < nanoseconds ? CLOCK_MONOTONIC : CLOCK_REALTIME;
  return wait_until(condition, mutex, clock, deadline);
}

template <class Quantity>
void compute(double amount) {
  ProgramRank::calling("smpi_execute").compute(Quantity(std::max(amount, 0.0)));
}

}  // namespace

void* clock_stand_in(std::string_view symbol) {
#define AS(name, ...) {#name, reinterpret_cast<void*>(+(__VA_ARGS__))}
// smpicc renames these.
#define BOTH(name, ...) AS(name, __VA_ARGS__), AS(smpi_##name, __VA_ARGS__)
#define MPI(name, lower, function) \
  AS(MPI_##name, function), AS(PMPI_##name, function), AS(mpi_##lower##_, function), AS(pmpi_##lower##_, function)
  static const std::map<std::string_view, void*> all = {
      MPI(Wtime, wtime, wall_time),
      MPI(Wtick, wtick, wall_tick),

      BOTH(clock_gettime, get_time),
      BOTH(gettimeofday, get_time_of_day),
      AS(timespec_get, [](timespec* time, int base) { return get_time(CLOCK_REALTIME, time) + base; }),
      AS(time, get_seconds),
      AS(clock, [] { return read_clock(CLOCK_PROCESS_CPUTIME_ID) / (nanoseconds / CLOCKS_PER_SEC); }),
      AS(times, get_ticks),
      AS(getrusage, get_usage),
      AS(_ZNSt6chrono3_V212steady_clock3nowEv, [] { return read_clock(CLOCK_MONOTONIC); }),
      AS(_ZNSt6chrono3_V212system_clock3nowEv, [] { return read_clock(CLOCK_REALTIME); }),
      BOTH(sleep, [](unsigned seconds) { return pause_for(seconds * nanoseconds); }),
      BOTH(usleep, [](useconds_t microseconds) { return pause_for(1000L * microseconds); }),
      BOTH(nanosleep, [](const timespec* time) { return pause_for(count_of(*time)); }),
      AS(clock_nanosleep, sleep_on),
      AS(pthread_cond_clockwait, wait_until),
      AS(pthread_cond_timedwait, wait_until_on_own_clock),
      AS(sched_yield, [] { return ProgramRank::running() != nullptr ? pause_for(1000) : sched_yield(); }),
      AS(smpi_execute_flops, compute<Flops>),
      AS(smpi_execute_flops_benched, compute<Flops>),
      AS(smpi_execute, compute<Seconds>),
      AS(smpi_execute_benched, compute<Seconds>),
      // A loop that SMPI would sample runs whole.
      AS(smpi_sample_cond, [] { return 1; }),
      AS(smpi_sample_iter, [] {}),
      AS(smpi_sample_exit, [] { return 0; }),
  };
  const auto found = all.find(symbol);
  return found == all.end() ? nullptr : found->second;
}

}  // namespace joulecast
