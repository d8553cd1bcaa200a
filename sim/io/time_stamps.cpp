#include "sim/io/time_stamps.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string/erase.hpp>
#include <cctype>
#include <cmath>
#include <regex>
#include <utility>

#include "sim/io/input_error.hpp"
#include "sim/io/values.hpp"

namespace joulecast {
namespace {

using Point = cctz::time_point<cctz::seconds>;

Point point_of(Instant instant) { return Point(cctz::seconds(std::lround(std::floor(instant.since_1970.value)))); }
Instant instant_of(Point point) { return {Seconds(static_cast<double>(point.time_since_epoch().count()))}; }

/// Takes the parts of a stamp from the front of a text.
class Scanner {
 public:
  explicit Scanner(std::string_view text) : text_(text) {}

  [[nodiscard]] bool is_done() const { return text_.empty(); }
  [[nodiscard]] int digits_ahead() const {
    return static_cast<int>(std::ranges::find_if(text_, [](char c) { return c < '0' || c > '9'; }) - text_.begin());
  }

  /// Of up to `most` digits; -1 if there is none.
  int number(int most) {
    const int digits = std::min(most, digits_ahead());
    int value = digits == 0 ? -1 : 0;
    for (const char digit : text_.substr(0, digits)) value = 10 * value + digit - '0';
    text_.remove_prefix(digits);
    return value;
  }

  /// The character if it is one of those, else 0.
  char one_of(std::string_view characters) {
    if (text_.empty() || !characters.contains(text_.front())) return 0;
    return std::exchange(text_, text_.substr(1)).front();
  }

  void skip(std::string_view characters) {
    text_.remove_prefix(std::min(text_.find_first_not_of(characters), text_.size()));
  }

  bool word(std::string_view expected) {
    if (text_.size() < expected.size() || !same_word(text_.substr(0, expected.size()), expected)) return false;
    text_.remove_prefix(expected.size());
    return true;
  }

  /// From 1; -1 if no English name of a month follows.
  int month_name() {
    constexpr std::array names = {"jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"};
    const auto* const found = std::ranges::find_if(names, [&](const char* name) { return word(name); });
    if (found == names.end()) return -1;
    skip("abcdefghijklmnopqrstuvwxyz");
    return static_cast<int>(found - names.begin()) + 1;
  }

 private:
  std::string_view text_;
};

struct Date {
  int year = -1;
  int month = -1;
  int day = -1;
};

Date scan_year_first(Scanner& text) {
  Date date{text.number(4)};
  text.one_of("-/.");
  date.month = text.number(2);
  text.one_of("-/.");
  date.day = text.number(2);
  return date;
}

/// Of a date that was read day first, and may be the other way round.
void settle_order(Date& date, DateOrder order, Stamp& stamp) {
  if (date.day > 12 || date.month > 12) stamp.order = date.day > 12 ? DateOrder::day_first : DateOrder::month_first;
  if (order == DateOrder::unknown) order = stamp.order;
  if (order == DateOrder::month_first) std::swap(date.day, date.month);
  stamp.is_ambiguous = order == DateOrder::unknown && date.day != date.month;
}

Date scan_year_last(Scanner& text, DateOrder order, Stamp& stamp) {
  Date date;
  if (text.digits_ahead() == 0) {
    date.month = text.month_name();
    text.skip(". ");
    date.day = text.number(2);
  } else {
    date.day = text.number(2);
    const char mark = text.one_of("-/. ");
    const bool either_order = text.digits_ahead() > 0 && mark != '.';
    if (mark == 0 || (mark == ' ' && either_order)) return {};
    date.month = text.digits_ahead() > 0 ? text.number(2) : text.month_name();
    if (either_order) settle_order(date, order, stamp);
  }
  text.skip("-/., ");
  const int digits = text.digits_ahead();
  if (digits != 2 && digits != 4) return {};
  date.year = text.number(4);
  if (digits == 2) date.year += date.year < 70 ? 2000 : 1900;
  return date;
}

/// Seconds after midnight, or -1.
int scan_time(Scanner& text) {
  int hours = text.number(2);
  text.one_of(":.");
  const int minutes = text.number(2);
  const int seconds = text.one_of(":") != 0 || text.digits_ahead() > 0 ? text.number(2) : 0;
  if (text.one_of(".,") != 0) text.skip("0123456789");
  text.skip(" \xE2\x80\xAF");  // spreadsheets may put a narrow space before AM
  if (const bool is_late = text.word("pm"); is_late || text.word("am")) hours = hours % 12 + (is_late ? 12 : 0);
  const int total = 3600 * hours + 60 * minutes + seconds;
  return std::min({hours, minutes, seconds}) < 0 || std::max(minutes, seconds) > 59 || total > 86400 ? -1 : total;
}

std::optional<Seconds> scan_offset(Scanner& text) {
  constexpr std::array<std::pair<const char*, int>, 12> labels = {{{"Z", 0},
                                                                   {"UTC", 0},
                                                                   {"GMT", 0},
                                                                   {"WET", 0},
                                                                   {"WEST", 1},
                                                                   {"BST", 1},
                                                                   {"CET", 1},
                                                                   {"MEZ", 1},
                                                                   {"CEST", 2},
                                                                   {"MESZ", 2},
                                                                   {"EET", 2},
                                                                   {"EEST", 3}}};
  std::optional<Seconds> offset;
  text.skip(" (");
  if (text.is_done()) return offset;
  const auto* const label = std::ranges::find_if(labels, [&](const auto& each) { return text.word(each.first); });
  if (label != labels.end()) offset = label->second * hour;
  Scanner ahead = text;
  if (const char sign = ahead.one_of("+-"); sign != 0 && ahead.digits_ahead() > 0) {
    const int hours = ahead.number(2);
    ahead.one_of(":");
    const Seconds size = hours * hour + std::max(0, ahead.number(2)) * minute;
    if (size > 14 * hour) return offset;
    offset = size * (sign == '+' ? 1 : -1);
    text = ahead;
  }
  text.skip(" )");
  return offset;
}

}  // namespace

std::optional<Stamp> read_stamp(std::string_view text, DateOrder order) {
  Scanner scanner(text);
  Stamp stamp{};
  const int digits = scanner.digits_ahead();
  // Digits alone are a number.
  if (digits == std::ssize(text) || (digits > 2 && digits != 4 && digits != 8)) return std::nullopt;
  const Date date = digits >= 4 ? scan_year_first(scanner) : scan_year_last(scanner, order, stamp);
  const cctz::civil_day calendar(date.year, date.month, date.day);
  if (date.year < 1900 || date.year > 2200 || calendar.month() != date.month || calendar.day() != date.day) {
    return std::nullopt;
  }
  stamp.clock = calendar;
  const bool has_gap = scanner.one_of(" T:,") != 0;
  scanner.skip(" ");
  if (has_gap && scanner.digits_ahead() > 0) {
    const int seconds = scan_time(scanner);
    if (seconds < 0) return std::nullopt;
    stamp.clock += seconds;
    stamp.has_time = true;
    stamp.offset = scan_offset(scanner);
  }
  return scanner.is_done() ? std::optional(stamp) : std::nullopt;
}

Moments moments_of(cctz::civil_second clock, const TimeZone& zone) {
  const auto found = zone.lookup(clock);
  if (found.kind == TimeZone::civil_lookup::SKIPPED) return {instant_of(found.trans), instant_of(found.trans), false};
  return {instant_of(found.pre), instant_of(found.post), true};
}

Moments moments_of(const Stamp& stamp, const TimeZone& zone) {
  if (!stamp.offset) return moments_of(stamp.clock, zone);
  const Instant instant{Seconds(static_cast<double>(stamp.clock - cctz::civil_second())) - *stamp.offset};
  return {instant, instant, true};
}

Instant parse_instant(std::string_view text, const TimeZone& zone) {
  const auto stamp = read_stamp(text);
  if (!stamp || stamp->is_ambiguous) {
    throw InputError(
        fmt::format("{} is {}; write it as in 2024-03-01 14:00", in_quotes(text), stamp ? "ambiguous" : "not a date"));
  }
  const Moments moments = moments_of(*stamp, zone);
  if (!moments.exist && stamp->has_time) {
    throw InputError(fmt::format("the clocks of {} skip {}; choose another time", zone.name(), in_quotes(text)));
  }
  if (moments.first != moments.second) {
    throw InputError(fmt::format("the clocks of {} show {} twice; write {} or {}", zone.name(), in_quotes(text),
                                 to_text(moments.first, zone, "%F %R%Ez"), to_text(moments.second, zone, "%F %R%Ez")));
  }
  return moments.first;
}

Seconds parse_time_of_day(std::string_view text) {
  Scanner scanner(text);
  scanner.skip(" ");
  const int seconds = !text.contains(':') ? -1 : scan_time(scanner);
  scanner.skip(" ");
  if (seconds < 0 || !scanner.is_done()) {
    throw InputError(fmt::format("{} is not a time of day; write it as in 14:00", in_quotes(text)));
  }
  return Seconds(seconds);
}

TimeZone parse_time_zone(std::string_view text) {
  const std::string name(text);
  TimeZone zone;
  // The pattern keeps out paths, and "localtime", which would differ from one machine to the next.
  static const std::regex pattern("[A-Z][A-Za-z0-9_+-]*(/[A-Za-z0-9_+-]+){0,2}");
  if (name.size() < 64 && std::regex_match(name, pattern) && cctz::load_time_zone(name, &zone)) return zone;
  Scanner scanner(text);
  if (const auto offset = scan_offset(scanner); offset && scanner.is_done()) {
    return cctz::fixed_time_zone(cctz::seconds(std::lround(offset->value)));
  }
  throw InputError(fmt::format("{} is not a time zone; write it as in Europe/Rome, UTC or UTC+01:00", in_quotes(text)));
}

std::optional<TimeZone> zone_named_in(std::string_view title) {
  static const std::regex known(
      "(?:^|[^a-z])(?:((?:utc|gmt)(?: ?[+-] ?[0-9:]+)?)|(ces?t|mes?z)|(ees?t)|(wes?t))(?![a-z])", std::regex::icase);
  static const std::regex other(
      R"((?:Africa|America|Asia|Australia|Europe|Pacific)/[A-Za-z_/-]+|\b([A-Z]{1,3}[SD]T)\b)");
  const std::string text(title.substr(0, 200));
  std::smatch match;
  if (std::regex_search(text, match, known)) {
    if (match[1].matched) return parse_time_zone(boost::erase_all_copy(match.str(1), " "));
    if (match[2].matched) return parse_time_zone("Europe/Berlin");
    return parse_time_zone(match[3].matched ? "Europe/Athens" : "Europe/Lisbon");
  }
  if (!std::regex_search(text, match, other)) return std::nullopt;
  if (!match[1].matched) return parse_time_zone(match.str());
  throw InputError(fmt::format(
      R"({} may or may not follow summer time; beside "file" in the scenario, give the "timezone")", match.str()));
}

cctz::civil_second clock_at(Instant instant, const TimeZone& zone) { return zone.lookup(point_of(instant)).cs; }

Seconds offset_at(Instant instant, const TimeZone& zone) { return Seconds(zone.lookup(point_of(instant)).offset); }

std::string to_text(Instant instant, const TimeZone& zone, const std::string& format) {
  return cctz::format(format, point_of(instant), zone);
}

}  // namespace joulecast
