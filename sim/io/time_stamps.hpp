// Dates and times as files and users write them. Nothing here reads the environment's TZ. Parsers throw InputError
// without a place.
#pragma once

#include <cctz/time_zone.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "sim/model/units.hpp"

namespace joulecast {

using TimeZone = cctz::time_zone;

struct Instant {
  Seconds since_1970;

  friend auto operator<=>(Instant, Instant) = default;
  friend Instant operator+(Instant instant, Seconds later) { return {instant.since_1970 + later}; }
  friend Seconds operator-(Instant a, Instant b) { return a.since_1970 - b.since_1970; }
};

/// Of a date with slashes. With points, the day always comes first.
enum class DateOrder : std::uint8_t { unknown, day_first, month_first };

struct Stamp {
  cctz::civil_second clock;
  std::optional<Seconds> offset;  // from UTC, where the stamp names one
  bool has_time;
  DateOrder order;    // that the stamp itself shows, by a number over 12
  bool is_ambiguous;  // read as day first for want of an order, and another day if the month is first
};

/// 2024-03-31T14:00:00+02:00, 31.03.2024 14:00 (CEST), 3/31/24 2:00 PM, 20240331:1400, and the like; none otherwise.
std::optional<Stamp> read_stamp(std::string_view text, DateOrder order = DateOrder::unknown);

/// The moments at which clocks show the stamp: two where they are turned back, and the same twice otherwise.
struct Moments {
  Instant first;
  Instant second;
  bool exist;  // where clocks skip the stamp, the moments are that of the jump
};
Moments moments_of(const Stamp& stamp, const TimeZone& zone);
Moments moments_of(cctz::civil_second clock, const TimeZone& zone);

/// A stamp that a user typed. It must name exactly one moment.
Instant parse_instant(std::string_view text, const TimeZone& zone);

/// From 00:00 to 24:00, after midnight by the clock.
Seconds parse_time_of_day(std::string_view text);

/// Europe/Rome, UTC, or UTC+01:00.
TimeZone parse_time_zone(std::string_view text);

/// The zone that a column's title names, as in "MTU (CET/CEST)". Such a zone follows summer time.
std::optional<TimeZone> zone_named_in(std::string_view title);

cctz::civil_second clock_at(Instant instant, const TimeZone& zone);
Seconds offset_at(Instant instant, const TimeZone& zone);

/// By the codes of strftime.
std::string to_text(Instant instant, const TimeZone& zone, const std::string& format = "%Y-%m-%d %H:%M %Z");

}  // namespace joulecast
