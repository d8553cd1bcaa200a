// Finds the times and the values in a downloaded table.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "sim/io/csv_rows.hpp"
#include "sim/schedule/signals/signal_units.hpp"

namespace joulecast {

/// What a scenario says about a file.
struct SignalFile {
  std::filesystem::path path;
  SignalKind kind;
  std::string place;  // of its key
  TimeZone scenario_zone;
  std::optional<TimeZone> zone{};  // goes before what the file says
  std::optional<std::string> column{};
  std::optional<SignalUnit> unit{};
  std::optional<DateOrder> date_order{};
  std::optional<Watts> peak_power{};
  bool repeats = false;
  bool fills_gaps = false;
};

/// The rows of a file, told apart. Throws InputError.
struct SignalTable {
  explicit SignalTable(const SignalFile& file);

  /// "file:line"
  [[nodiscard]] std::string place(const CsvRow& row) const;

  /// The text of the time at which the row begins; where the file has no year, in 2001.
  [[nodiscard]] std::string stamp_text(const CsvRow& row) const;

  std::string name;
  char separator = ',';
  std::vector<CsvRow> preamble;
  CsvRow header{1, {}};  // as wide as the rows; its cells are empty if the file has none
  std::vector<CsvRow> rows;
  std::size_t time_column = 0;
  bool has_clock_column = false;  // after that of the date
  bool is_typical_year = false;   // with month, day and hour, as PVWatts writes
  bool is_daily = false;          // with times of day, and no dates
  bool is_pvgis = false;
};

struct Reading {
  Instant time;
  double value;  // NaN where the cell is empty
  long line;
};

/// In the order of time, each time once. Throws InputError.
std::vector<Reading> timed(const SignalTable& table, const std::vector<double>& values, const TimeZone& zone,
                           std::optional<DateOrder> order);

/// The zone of stamps that name none.
TimeZone zone_of(const SignalTable& table, const SignalFile& file);

struct SignalColumn {
  std::vector<double> values;  // of each row, in the unit of the signal's kind
  std::string title;
  std::string currency;
};

/// The column that the scenario names, or the only one that suits. Throws InputError.
SignalColumn read_column(const SignalTable& table, const SignalFile& file);

SignalPointer read_signal_file(const SignalFile& file);

}  // namespace joulecast
