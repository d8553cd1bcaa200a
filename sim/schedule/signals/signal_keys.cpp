#include "sim/schedule/signals/signal_keys.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string/predicate.hpp>
#include <boost/algorithm/string/replace.hpp>
#include <cstdlib>

#include "sim/io/values.hpp"
#include "sim/schedule/signals/signal_table.hpp"

namespace joulecast {
namespace {

constexpr std::size_t most_daily_values = 1440;

/// A number, perhaps with a unit, and not a file's name such as 2024.csv.
bool is_value(const YamlValue& item, SignalKind kind) {
  if (item.is_mapping() || item.is_list()) return false;
  const std::string text = item.text();
  char* rest = nullptr;
  std::ignore = std::strtod(text.c_str(), &rest);
  if (rest == text.c_str() || std::isalpha(static_cast<unsigned char>(text.front())) != 0) return false;
  const std::string_view symbol(rest);
  return symbol.empty() || (!symbol.contains('.') && (symbol.find_first_of(" ,") == 0 || unit_named_in(symbol, kind)));
}

/// Reads the values of one signal, which must agree in their currency.
class Values {
 public:
  Values(SignalKind kind, std::optional<SignalUnit> unit) : kind_(kind), unit_(std::move(unit)) {}

  double read(const YamlValue& item) {
    const SignalUnit value =
        item.parse([&](const std::string& text) { return parse_signal_value(text, kind_, unit_); });
    if (kind_ == SignalKind::solar && item.text().starts_with('-')) item.fail("solar output cannot be negative");
    if (currency_.empty()) currency_ = value.currency;
    if (!value.currency.empty() && value.currency != currency_) {
      item.fail(fmt::format("is in {}, and the value before in {}; use one currency", value.currency, currency_));
    }
    return value.factor;
  }

  [[nodiscard]] Signal::Label label(const std::string& name) const { return {name, name, currency_}; }

 private:
  SignalKind kind_;
  std::optional<SignalUnit> unit_;
  std::string currency_;
};

/// A list of values for equal parts of the day, or a mapping from times of day.
SignalPointer read_daily(const YamlValue& profile, Values values, const TimeZone& zone) {
  const std::vector<YamlValue> items = profile.is_mapping() ? profile.entries() : profile.items();
  if (items.empty() || items.size() > most_daily_values ||
      (!profile.is_mapping() && most_daily_values % items.size() != 0)) {
    profile.fail(fmt::format("{} values do not divide a day into whole minutes; give 24, say", items.size()));
  }
  std::vector<DailyChange> changes;
  for (const YamlValue& item : items) {
    const Seconds time = profile.is_mapping()
                             ? located(item.place(), [&] { return parse_time_of_day(item.name()); })
                             : day * static_cast<double>(changes.size()) / static_cast<double>(items.size());
    if (time == day || std::ranges::count(changes, time, &DailyChange::time_of_day) > 0) {
      item.fail("each time from 00:00 to 23:59 may be given once");
    }
    changes.push_back({time, values.read(item)});
  }
  return daily_signal(values.label(fmt::format("daily profile of line {}", profile.line())), changes, zone);
}

SignalPointer read_tariffs(const YamlValue& item, std::span<const YamlValue> entries, Values values,
                           const SignalContext& context) {
  const YamlValue* green = find_entry(entries, "green");
  const YamlValue* brown = find_entry(entries, "brown");
  if (green == nullptr || brown == nullptr) item.fail(R"(two tariffs need both "green" and "brown")");
  if (context.windows.empty()) item.fail(R"(two tariffs need windows; add a line like "green_windows: [10:00-14:00]")");
  const double inside = values.read(*green);
  const double outside = values.read(*brown);
  return window_signal(values.label(printable(fmt::format("green {}, brown {}", green->text(), brown->text()))),
                       context.windows, inside, outside, context.zone);
}

void read_file_option(const YamlValue& entry, SignalFile& file) {
  static const std::array<std::string, 2> orders = {"day-first", "month-first"};
  static const std::array<std::string, 2> gaps = {"refuse", "previous"};
  const std::string& name = entry.name();
  if (name == "column") file.column = entry.text();
  if (name == "repeat") file.repeats = entry.parse(parse_yes_or_no);
  if (name == "timezone") file.zone = entry.parse(parse_time_zone);
  if (name == "gaps") file.fills_gaps = entry.parse([](auto text) { return parse_choice("value", text, gaps); }) == 1;
  if (name == "dates") {
    file.date_order =
        static_cast<DateOrder>(1 + entry.parse([](auto text) { return parse_choice("order", text, orders); }));
  }
  if (name == "peak_power") {
    if (file.kind != SignalKind::solar) entry.fail(R"(belongs to "solar"; remove it here)");
    file.peak_power = Watts(entry.parse([](std::string text) {
      if (text.ends_with("Wp")) text.pop_back();
      return parse_quantity(text, Dimension::power, 0, 1e10);
    }));
  }
}

SignalPointer read_mapping(const YamlValue& item, SignalKind kind, const SignalContext& context) {
  const std::vector<YamlValue> any = item.entries();
  if (!any.empty() && any.front().name().contains(':')) return read_daily(item, {kind, {}}, context.zone);
  std::vector<std::string> names = {"file", "column",     "repeat", "timezone", "dates",
                                    "gaps", "peak_power", "daily",  "green",    "brown"};
  if (find_entry(any, "daily") != nullptr) names = {"daily"};
  if (find_entry(any, "file") != nullptr)
    names = {"file", "column", "repeat", "timezone", "dates", "gaps", "peak_power"};
  if (find_entry(any, "green") != nullptr || find_entry(any, "brown") != nullptr) names = {"green", "brown"};
  names.emplace_back("unit");
  const std::vector<YamlValue> entries = item.entries(names);
  std::optional<SignalUnit> unit;
  if (const YamlValue* entry = find_entry(entries, "unit")) {
    unit = entry->parse([&](const std::string& text) { return parse_signal_unit(text, kind); });
  }
  if (names.front() == "green") return read_tariffs(item, entries, {kind, unit}, context);
  if (const YamlValue* daily = find_entry(entries, "daily")) return read_daily(*daily, {kind, unit}, context.zone);
  const YamlValue* path = find_entry(entries, "file");
  if (path == nullptr) item.fail(R"(needs "file", "daily", or "green" and "brown")");
  SignalFile file{context.folder / path->text(), kind, item.place(), context.zone};
  file.unit = unit;
  for (const YamlValue& entry : entries) read_file_option(entry, file);
  return read_signal_file(file);
}

}  // namespace

std::vector<DailyWindow> read_windows(const YamlValue& entry) {
  std::vector<DailyWindow> windows;
  const std::vector<YamlValue> items = entry.items();
  if (items.size() > most_daily_values) entry.fail(fmt::format("is over the limit of {} windows", most_daily_values));
  windows.reserve(items.size());
  for (const YamlValue& item : items) {
    windows.push_back(item.parse([](const std::string& typed) {
      const std::string text = boost::replace_all_copy(typed, "–", "-");
      const std::size_t dash = text.find('-');
      if (dash == std::string::npos)
        throw InputError(in_quotes(typed) + " is not a window; write it as in 10:00-14:00");
      const DailyWindow window{parse_time_of_day(text.substr(0, dash)), parse_time_of_day(text.substr(dash + 1))};
      if (window.from == window.to) throw InputError(in_quotes(typed) + " is empty; for all day, write 00:00-24:00");
      return window;
    }));
  }
  return windows;
}

bool is_daily_profile(const YamlValue& entry) {
  if (!entry.is_list()) return false;
  const std::vector<YamlValue> items = entry.items();
  return (items.size() == 24 || items.size() == 48 || items.size() == 96) &&
         std::ranges::all_of(items, [](const YamlValue& item) {
           return is_value(item, SignalKind::carbon) || is_value(item, SignalKind::price) ||
                  is_value(item, SignalKind::solar);
         });
}

SignalPointer read_signal(const YamlValue& item, SignalKind kind, const SignalContext& context) {
  if (item.is_list()) return read_daily(item, {kind, {}}, context.zone);
  if (item.is_mapping()) return read_mapping(item, kind, context);
  if (same_word(item.text(), "none")) return nullptr;
  if (const std::string text = item.text();
      kind == SignalKind::price && !is_value(item, kind) && boost::iends_with(text, "Wh")) {
    item.fail(in_quotes(text) + R"( is not a price; put the number first, as in "0.12 USD/kWh")");
  }
  if (!is_value(item, kind)) return read_signal_file({context.folder / item.text(), kind, item.place(), context.zone});
  Values values(kind, {});
  const double value = values.read(item);
  return daily_signal(values.label(printable(item.text())), {{Seconds(), value}}, context.zone);
}

}  // namespace joulecast
