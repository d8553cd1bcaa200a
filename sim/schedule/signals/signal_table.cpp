#include "sim/schedule/signals/signal_table.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>
#include <cmath>

#include "sim/io/files.hpp"
#include "sim/io/input_error.hpp"
#include "sim/io/values.hpp"

namespace joulecast {
namespace {

constexpr int most_megabytes = 100;

/// ENTSO-E gives an interval, and some files count seconds or milliseconds since 1970.
std::optional<Stamp> stamp_in(std::string_view cell, DateOrder order = DateOrder::unknown) {
  const std::string_view whole = cell.substr(0, cell.find('.'));
  if ((whole.size() == 10 || whole.size() == 13) && cell.find_first_not_of("0123456789.") == std::string_view::npos &&
      cell.front() <= '2') {
    return Stamp{cctz::civil_second() + std::stol(std::string(whole.substr(0, 10))), Seconds(), true,
                 DateOrder::unknown, false};
  }
  return read_stamp(cell.substr(0, std::min(cell.find(" - "), cell.find(" – "))), order);
}

bool is_time_of_day(const std::string& cell) {
  return cell.find(':') <= 2 && read_stamp("2001-01-01 " + cell).has_value();
}

struct Corner {
  std::size_t row;
  std::size_t column;
  bool is_typical_year;
};

/// The first column of times may hold the ends of intervals, at which the next row begins.
std::size_t begin_column(const std::vector<std::string>& cells, const std::vector<std::string>& next,
                         std::size_t first) {
  const auto clock = [&](std::size_t column) {
    return stamp_in(cells[column]).value_or(Stamp{cctz::civil_second::max(), {}, false, {}, false}).clock;
  };
  for (std::size_t column = first + 1; column < std::min(cells.size(), next.size()); ++column) {
    if (next[column] == cells[first] && clock(column) < clock(first)) return column;
  }
  return first;
}

/// Where the times begin: two of them, one under the other, with something beside them.
std::optional<Corner> find_corner(std::span<const CsvRow> rows) {
  for (std::size_t row = 0; row + 1 < rows.size(); ++row) {
    const auto& cells = rows[row].cells;
    const auto& next = rows[row + 1].cells;
    if (cells.size() > 3 && same_word(cells[0], "month") && same_word(cells[1], "day") && same_word(cells[2], "hour")) {
      return Corner{row + 1, 0, true};
    }
    for (std::size_t column = 0; cells.size() > 1 && column < std::min(cells.size(), next.size()); ++column) {
      if (stamp_in(cells[column]) && stamp_in(next[column]))
        return Corner{row, begin_column(cells, next, column), false};
    }
    if (cells.size() > 1 && is_time_of_day(cells[0]) && is_time_of_day(next[0])) return Corner{row, 0, false};
  }
  return std::nullopt;
}

/// A header may have a second row, of units, with nothing over the times.
void join_units(const CsvRow& above, CsvRow& header, std::size_t time_column) {
  if (above.cells.size() != header.cells.size() || header.cells.size() <= time_column ||
      !header.cells[time_column].empty() || above.cells[time_column].empty())
    return;
  for (std::size_t column = 0; column < header.cells.size(); ++column) {
    header.cells[column] = above.cells[column] + (header.cells[column].empty() ? "" : " " + header.cells[column]);
  }
}

/// ENTSO-E may list two auctions for each interval.
void keep_one_sequence(SignalTable& table) {
  const auto& titles = table.header.cells;
  const auto found =
      std::ranges::find_if(titles, [](const std::string& title) { return same_word(title, "sequence"); });
  if (found == titles.end()) return;
  const std::size_t column = found - titles.begin();
  const auto is_second = [&](const CsvRow& row) { return row.cells[column].ends_with('2'); };
  if (!std::ranges::all_of(table.rows, is_second)) std::erase_if(table.rows, is_second);
}

DateOrder date_order(const SignalTable& table) {
  if (boost::istarts_with(table.header.cells[table.time_column], "mtu")) return DateOrder::day_first;
  const CsvRow* ambiguous = nullptr;
  for (const CsvRow& row : table.rows) {
    const auto stamp = stamp_in(table.stamp_text(row));
    if (stamp && stamp->order != DateOrder::unknown) return stamp->order;
    if (stamp && stamp->is_ambiguous && ambiguous == nullptr) ambiguous = &row;
  }
  if (ambiguous == nullptr) return DateOrder::unknown;
  throw InputError(
      table.place(*ambiguous),
      fmt::format(R"({} is ambiguous; beside "file" in the scenario, add "dates: day-first" or "month-first")",
                  in_quotes(table.stamp_text(*ambiguous))));
}

void drop_repeats(std::vector<Reading>& readings, const SignalTable& table) {
  std::ranges::stable_sort(readings, {}, &Reading::time);
  std::vector<Reading> kept;
  for (const Reading& reading : readings) {
    if (kept.empty() || kept.back().time != reading.time) {
      kept.push_back(reading);
    } else if (std::isnan(kept.back().value)) {
      kept.back() = reading;
    } else if (!std::isnan(reading.value) && reading.value != kept.back().value) {
      throw InputError(fmt::format("{}:{}", table.name, reading.line),
                       fmt::format("line {} has the same time and another value; keep one series, or if the clocks "
                                   "went back here, give the file's \"timezone\"",
                                   kept.back().line));
    }
  }
  readings = std::move(kept);
}

}  // namespace

SignalTable::SignalTable(const SignalFile& file) : name(printable(file.path.string())) {
  const std::string text = located(file.place, [&] { return read_text(file.path, most_megabytes); });
  std::optional<Corner> corner;
  separator = find_separator(text, [&](auto first) { return (corner = find_corner(first)).has_value(); }).value_or(',');
  if (!corner) {
    throw InputError(name + ":1",
                     "found no two rows with a time and a value, as in \"2024-01-01 00:00,250\"; is this a CSV file in "
                     "UTF-8? For a single value, give a constant");
  }
  rows = split_rows(text, separator, text.size());
  const auto first = rows.begin() + static_cast<long>(corner->row);
  preamble.assign(rows.begin(), first);
  rows.erase(rows.begin(), first);
  time_column = corner->column;
  is_typical_year = corner->is_typical_year;
  if (!preamble.empty() && preamble.back().cells.size() > 1) header = preamble.back();
  std::erase_if(rows, [&](const CsvRow& row) { return row.cells == header.cells; });  // files that were joined
  if (preamble.size() > 1) join_units(preamble[preamble.size() - 2], header, time_column);

  // Totals and legends follow the last row that has a time.
  const auto has_time = [&](const CsvRow& row) {
    return row.cells.size() > time_column && !row.cells[time_column].empty() &&
           (std::isdigit(static_cast<unsigned char>(row.cells[time_column][0])) != 0 ||
            stamp_in(row.cells[time_column]));
  };
  while (!rows.empty() && !has_time(rows.back())) rows.pop_back();
  if (rows.empty()) throw InputError(place(header), "no rows follow the header");
  const std::size_t width = std::max(header.cells.empty() ? rows.front().cells.size() : 0, header.cells.size());
  header.cells.resize(std::max(width, time_column + 2));
  for (CsvRow& row : rows) {
    if (row.cells.size() > width && !std::ranges::all_of(std::span(row.cells).subspan(width), &std::string::empty)) {
      throw InputError(place(row), fmt::format("the row has {} cells where {} are expected; check its separators and "
                                               "quotes",
                                               row.cells.size(), width));
    }
    row.cells.resize(header.cells.size());
  }
  const auto& cells = rows.front().cells;
  has_clock_column =
      !is_typical_year && cells[time_column].find(':') == std::string::npos && cells[time_column + 1].find(':') <= 2;
  is_daily = is_time_of_day(cells[time_column]);
  is_pvgis = cells[time_column].size() == 13 && cells[time_column][8] == ':';
  keep_one_sequence(*this);
}

std::string SignalTable::place(const CsvRow& row) const { return fmt::format("{}:{}", name, row.line); }

std::string SignalTable::stamp_text(const CsvRow& row) const {
  const auto& cells = row.cells;
  if (is_typical_year) return fmt::format("2001-{}-{} {}:00", cells[0], cells[1], cells[2]);
  if (is_daily) return "2001-01-01 " + cells[0];
  // PVGIS gives the minute at which the satellite saw the hour.
  if (is_pvgis && cells[time_column].size() == 13) return cells[time_column].substr(0, 11) + "00";
  return has_clock_column ? cells[time_column] + " " + cells[time_column + 1] : cells[time_column];
}

TimeZone zone_of(const SignalTable& table, const SignalFile& file) {
  if (table.is_typical_year) {  // standard time all year
    const TimeZone site = file.zone.value_or(file.scenario_zone);
    const auto offset_in = [&](int month) {
      return offset_at(moments_of(cctz::civil_second(2024, month, 1), site).first, site);
    };
    return cctz::fixed_time_zone(cctz::seconds(std::lround(std::min(offset_in(1), offset_in(7)).value)));
  }
  if (file.zone) return *file.zone;
  if (table.is_pvgis) return cctz::utc_time_zone();
  const auto& titles = table.header.cells;
  const std::string time_title =
      titles[table.time_column] + (table.has_clock_column ? " " + titles[table.time_column + 1] : "");
  if (const auto named = located(table.place(table.header), [&] { return zone_named_in(time_title); })) return *named;
  const auto is_of_smard = [](const std::string& title) {
    return same_word(title, "datum von") || boost::icontains(title, "aufl") || boost::icontains(title, " resolutions");
  };
  return std::ranges::any_of(titles, is_of_smard) ? parse_time_zone("Europe/Berlin") : file.scenario_zone;
}

std::vector<Reading> timed(const SignalTable& table, const std::vector<double>& values, const TimeZone& zone,
                           std::optional<DateOrder> order) {
  if (!order) order = date_order(table);
  std::vector<Reading> readings;
  std::vector<Instant> seconds;  // where the clocks show a time twice, its later moment
  for (std::size_t i = 0; i < table.rows.size(); ++i) {
    const CsvRow& row = table.rows[i];
    const auto stamp = stamp_in(table.stamp_text(row), *order);
    if (!stamp) {
      throw InputError(table.place(row),
                       in_quotes(table.stamp_text(row)) + " is not a time; write it as in the rows above");
    }
    const Moments moments = moments_of(*stamp, zone);
    if (moments.exist) {
      readings.push_back({moments.first, values[i], row.line});
      seconds.push_back(moments.second);
    } else if (!std::isnan(values[i])) {
      throw InputError(table.place(row),
                       fmt::format(R"(the clocks of {} skip {}; beside "file" in the scenario, give the )"
                                   R"(file's "timezone", such as UTC)",
                                   zone.name(), in_quotes(table.stamp_text(row))));
    }
  }
  if (readings.size() > 1 && readings.front().time > readings.back().time) {
    std::ranges::reverse(readings);
    std::ranges::reverse(seconds);
  }
  for (std::size_t i = 1; i < readings.size(); ++i) {
    if (readings[i].time <= readings[i - 1].time) readings[i].time = seconds[i];
  }
  drop_repeats(readings, table);
  if (readings.size() < 2)
    throw InputError(table.place(table.rows.front()), "one time is too few; give a constant instead");
  return readings;
}

}  // namespace joulecast
