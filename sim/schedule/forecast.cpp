#include "sim/schedule/forecast.hpp"

#include <algorithm>
#include <cmath>

namespace joulecast {
namespace {

constexpr Seconds quarter = 15 * minute;
constexpr Seconds fine_part = 3 * hour;
constexpr int publishing_hour = 13;

Steps foreseen(const Signal& signal, Forecast::Sight sight, const TimeZone& zone, Instant start, Seconds now,
               Seconds end) {
  if (signal.is_rule() || sight == Forecast::Sight::perfect) return signal.over(start, now, end);
  Seconds known = now;
  if (sight == Forecast::Sight::best_known) {  // as far as it has values, which may be some hours ago
    known = now - day;
    signal.over(start, known, end).for_each(known, end, [&](Seconds /*begin*/, Seconds until, double value) {
      if (!std::isnan(value)) known = until;
    });
  }
  if (sight == Forecast::Sight::day_ahead) {
    const cctz::civil_second clock = clock_at(start + now, zone);
    known = std::min(end,
                     moments_of(cctz::civil_day(clock) + (clock.hour() < publishing_hour ? 1 : 2), zone).first - start);
  }
  Steps steps = known > now ? signal.over(start, now, known) : Steps(now);
  const Steps last_day = signal.over(start, known - day, known);
  for (Seconds shift = day; steps.end() < end; shift += day) {
    for (std::size_t i = 0; i < last_day.size(); ++i)
      steps.extend(std::min(end, last_day.edge(i + 1) + shift), last_day.value(i));
  }
  if (sight == Forecast::Sight::best_known || !signal.is_dated()) return steps;
  // Work that is put off beyond the end of the file could not be accounted for.
  const Steps actual = signal.over(start, now, end);
  Steps covered(now);
  actual.for_each(now, end, [&](Seconds from, Seconds to, double value) {
    steps.for_each(from, to, [&](Seconds /*begin*/, Seconds until, double guess) {
      covered.extend(until, std::isnan(value) ? value : guess);
    });
  });
  return covered;
}

}  // namespace

Seconds next_tick(Instant start, Seconds time, Seconds step) {
  const Seconds phase(std::fmod(start.since_1970.value, step.value));
  const Seconds tick = (std::floor((time + phase) / step) + 1) * step - phase;
  return tick > time ? tick : tick + step;
}

std::vector<Slot> Forecast::slots(Instant start, Seconds now) const {
  const Seconds end = next_tick(start, now + horizon - hour, hour);
  const Steps values = foreseen(*signal, sight, zone, start, now, end);
  const Steps output = sun ? foreseen(*sun, sun_sight, zone, start, now, end) : Steps();
  const auto next_change = [](const Steps& steps, Seconds time) {
    return steps.size() == 0 ? never : steps.edge(steps.step_at(time) + 1);
  };
  std::vector<Slot> all;
  for (Seconds begin = now; begin < end; begin = all.back().end) {
    Seconds until = next_tick(start, begin, hour);
    // A rule's few edges are kept throughout.
    Seconds change = std::min(next_change(values, begin), next_change(output, begin));
    if (begin >= now + fine_part) change = signal->is_rule() ? next_change(values, begin) : never;
    if (change < until) until = std::min(until, next_tick(start, std::max(begin, change - Seconds(1)), quarter));
    const double sunshine = sun ? output.mean(begin, until) : 0;
    all.push_back({begin, until, values.mean(begin, until), Watts(std::isnan(sunshine) ? 0 : sunshine / pue)});
  }
  return all;
}

}  // namespace joulecast
