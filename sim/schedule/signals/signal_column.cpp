// Chooses the column of a table that holds a signal, and reads it.
#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>
#include <cmath>

#include "sim/io/input_error.hpp"
#include "sim/io/values.hpp"
#include "sim/schedule/signals/signal_table.hpp"

namespace joulecast {
namespace {

using Columns = std::vector<std::size_t>;

/// What PVGIS and PVWatts take for granted, from the panels to the plug.
constexpr double system_losses = 0.14;
constexpr double rated_irradiance = 1000;  // W/m2

class ColumnReader {
 public:
  ColumnReader(const SignalTable& table, const SignalFile& file)
      : table_(table), file_(file), titles_(table.header.cells) {
    const std::size_t after_time = table.time_column + (table.is_typical_year ? 3 : 1);
    for (std::size_t column = 0; column < titles_.size(); ++column) {
      const auto holds = [&](const auto& suits) {
        return std::ranges::any_of(table.rows, [&](const CsvRow& row) { return suits(row.cells[column]); });
      };
      const bool has_numbers =
          holds([](const std::string& cell) { return cell.find_first_of("0123456789") <= 1 && !cell.contains(':'); });
      const bool has_times = !has_numbers && holds([](const std::string& cell) { return cell.contains(':'); });
      if (has_times || (column >= table.time_column && column < after_time)) continue;
      named_.push_back(column);
      if (has_numbers) numeric_.push_back(column);
    }
    decimals_ = DecimalMark(table.rows, numeric_, table.separator);
  }

  [[nodiscard]] SignalColumn read() const {
    if (table_.is_pvgis && !file_.column && titled(numeric_, "P").empty()) return from_irradiance();
    const std::size_t column = file_.column ? asked_column(*file_.column) : default_column();
    SignalColumn read = values_of(column, unit_of(column));
    if (std::ranges::all_of(read.values, [](double value) { return std::isnan(value); })) {
      fail(fmt::format("the column {} has no values; choose another", in_quotes(titles_[column])));
    }
    if (file_.peak_power) {
      const double scale = *file_.peak_power / rated_power();
      for (double& value : read.values) value *= scale;
    }
    return read;
  }

 private:
  [[noreturn]] void fail(const std::string& cause) const { throw InputError(table_.place(table_.header), cause); }

  template <class Suits>
  [[nodiscard]] Columns those(Columns columns, const Suits& suits) const {
    std::erase_if(columns, [&](std::size_t column) { return !suits(titles_[column]); });
    return columns;
  }

  [[nodiscard]] Columns titled(const Columns& columns, const std::string& name) const {
    return those(columns, [&](const std::string& title) { return same_word(title, name); });
  }

  [[nodiscard]] std::string listed(const Columns& columns) const {
    std::vector<std::string> names;
    for (const std::size_t column : std::span(columns).first(std::min<std::size_t>(columns.size(), 24))) {
      names.push_back(titles_[column].empty() ? std::to_string(column + 1) : in_quotes(titles_[column]));
    }
    return fmt::format("{}", fmt::join(names, ", "));
  }

  /// By its title, the start of it, any part of it, or its number.
  [[nodiscard]] std::size_t asked_column(const std::string& name) const {
    Columns found = titled(named_, name);
    if (found.empty() && name.size() <= 3 && !name.empty() &&
        name.find_first_not_of("0123456789") == std::string::npos &&
        std::ranges::count(named_, std::stoul(name) - 1) == 1) {
      return std::stoul(name) - 1;
    }
    if (found.empty())
      found = those(named_, [&](const std::string& title) { return boost::istarts_with(title, name); });
    if (found.empty()) found = those(named_, [&](const std::string& title) { return boost::icontains(title, name); });
    if (found.size() == 1) return found.front();
    if (found.empty()) fail(fmt::format("no column is called {}; there are: {}", in_quotes(name), listed(numeric_)));
    fail(fmt::format("the column {} is ambiguous; choose one of: {}", in_quotes(name), listed(found)));
  }

  [[nodiscard]] std::size_t default_column() const {
    if (table_.is_pvgis) return titled(numeric_, "P").front();
    Columns found =
        those(numeric_, [&](const std::string& title) { return unit_named_in(title, file_.kind).has_value(); });
    if (found.empty()) found = numeric_;
    if (found.size() > 1) {
      // Electricity Maps, ENTSO-E and PVWatts each have one column that is usually meant.
      const Columns usual = those(found, [](const std::string& title) {
        return boost::icontains(title, "(LCA)") || boost::icontains(title, "(life cycle)") ||
               boost::istarts_with(title, "day-ahead") || boost::istarts_with(title, "AC System Output");
      });
      if (usual.size() == 1) return usual.front();
      fail(fmt::format(
          "which column is meant? Write {{file: ..., column: NAME}} in the scenario, with a part of one of: {}",
          listed(found)));
    }
    if (found.empty()) fail("no column has numbers");
    return found.front();
  }

  [[nodiscard]] std::optional<SignalUnit> unit_of(std::size_t column) const {
    const std::string& title = titles_[column];
    if (file_.unit) return file_.unit;
    if (auto named = unit_named_in(title, file_.kind)) return named;
    if (table_.is_pvgis && file_.kind == SignalKind::solar && same_word(title, "P")) return SignalUnit{1, ""};
    double largest = 0;
    for (const CsvRow& row : table_.rows) {
      const std::string& cell = row.cells[column];
      if (!is_missing(cell) && std::isalpha(static_cast<unsigned char>(cell.back())) != 0) return std::nullopt;
      largest = std::max(largest, std::strtod(cell.c_str(), nullptr));
    }
    // Intensities come in g/kWh, which is also kg/MWh; only small ones could be kg/kWh.
    const bool names_a_unit = title.find_first_of("/%([") != std::string::npos ||
                              unit_named_in(title, SignalKind::price) || unit_named_in(title, SignalKind::solar);
    if (file_.kind == SignalKind::carbon && largest > 5 && !names_a_unit && !table_.is_pvgis) {
      return parse_signal_unit("g/kWh", file_.kind);
    }
    fail(
        fmt::format("the column {0} names no unit of this signal; put one like {1} in its title, or write "
                    "{{file: ..., unit: {1}}} in the scenario",
                    listed({column}), example_unit(file_.kind)));
  }

  [[nodiscard]] SignalColumn values_of(std::size_t column, const std::optional<SignalUnit>& unit) const {
    SignalColumn read{{}, printable(titles_[column]), ""};
    for (const CsvRow& row : table_.rows) {
      const std::string& cell = row.cells[column];
      double& value = read.values.emplace_back(NAN);
      if (is_missing(cell)) continue;
      try {
        SignalUnit parsed = parse_signal_value(decimals_.with_point(cell), file_.kind, unit);
        value = parsed.factor;
        read.currency = std::move(parsed.currency);
      } catch (const InputError& error) {
        throw InputError(table_.place(row), error.what());
      }
    }
    return read;
  }

  /// The size of the system that the file was made for.
  [[nodiscard]] Watts rated_power() const {
    for (const CsvRow& row : table_.preamble) {
      const std::string line = fmt::format("{}", fmt::join(row.cells, " "));
      if (!boost::icontains(line, "(kWp)") && !boost::istarts_with(line, "DC System Size")) continue;
      std::string number = line.substr(line.rfind(')') + 1);
      std::ranges::replace(number, ',', '.');
      const double kilowatts =
          std::strtod(number.c_str() + std::min(number.size(), number.find_first_of("0123456789")), nullptr);
      if (kilowatts > 0) return Watts(1e3 * kilowatts);
    }
    throw InputError(file_.place,
                     fmt::format(R"({} does not say how large its system is; remove "peak_power")", table_.name));
  }

  [[nodiscard]] SignalColumn from_irradiance() const {
    Columns parts = titled(numeric_, "G(i)");
    if (parts.empty())
      parts = those(numeric_, [](const std::string& title) { return boost::iends_with(title, "(i)"); });
    if (parts.empty() || !file_.peak_power) {
      fail(
          "the file has irradiance, and no column P of solar output; download it with \"PV power\", or write "
          "{file: ..., peak_power: 100 kW} in the scenario");
    }
    SignalColumn sum{std::vector<double>(table_.rows.size()), "irradiance, less an assumed 14 % of losses", ""};
    for (const std::size_t column : parts) {
      const SignalUnit unit{file_.peak_power->value * (1 - system_losses) / rated_irradiance, ""};
      std::ranges::transform(sum.values, values_of(column, unit).values, sum.values.begin(), std::plus());
    }
    return sum;
  }

  const SignalTable& table_;
  const SignalFile& file_;
  const std::vector<std::string>& titles_;
  Columns named_;    // all but those of the time
  Columns numeric_;  // of those, the ones with numbers
  DecimalMark decimals_;
};

}  // namespace

SignalColumn read_column(const SignalTable& table, const SignalFile& file) {
  if ((table.is_pvgis || table.is_typical_year) && file.kind != SignalKind::solar && !file.column) {
    throw InputError(file.place, fmt::format(R"({} holds solar data; give it under "solar")", table.name));
  }
  return ColumnReader(table, file).read();
}

}  // namespace joulecast
