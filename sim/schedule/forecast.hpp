// What a policy knows of the next two days.
#pragma once

#include <cstdint>
#include <vector>

#include "sim/schedule/signals/signal.hpp"

namespace joulecast {

inline constexpr Seconds horizon = 2 * day;

/// A stretch of the time ahead.
struct Slot {
  Seconds begin;
  Seconds end;
  double value;  // NaN where nothing is known
  Watts sun;     // of the nodes' own draw that it covers
};

struct Forecast {
  enum class Sight : std::uint8_t {
    persistence,  // each day will be as the last 24 hours were
    day_ahead,    // the same after today, or from 13:00 on after tomorrow, up to which it is published
    perfect,
    best_known,  // what the signal has, and where it has nothing, persistence
  };

  SignalPointer signal{};
  Sight sight = Sight::perfect;
  SignalPointer sun{};  // may be null
  Sight sun_sight = Sight::perfect;
  double pue = 1;
  TimeZone zone{};

  /// From now, which counts from `start`, to the horizon. Slots end where the signals change, and last from a quarter
  /// of an hour, in the first hours, to an hour.
  [[nodiscard]] std::vector<Slot> slots(Instant start, Seconds now) const;
};

/// The first multiple of `step` on the world's clock that is later than `time`, which counts from `start`.
Seconds next_tick(Instant start, Seconds time, Seconds step);

}  // namespace joulecast
