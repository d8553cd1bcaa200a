#include "sim/schedule/signals/signal_units.hpp"

#include <fmt/core.h>

#include <array>
#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/replace.hpp>
#include <charconv>
#include <cmath>
#include <map>
#include <regex>
#include <utility>

#include "sim/io/input_error.hpp"
#include "sim/io/values.hpp"

namespace joulecast {
namespace {

const std::string per_energy = R"([ _]*(?:/|per|_)[ _]*([km])wh(?![a-z]))";

Joules energy_of(const std::string& prefix) { return kilowatt_hour * (prefix == "k" ? 1 : 1000); }

std::optional<SignalUnit> carbon_unit(const std::string& text) {
  static const std::regex pattern("(?:^|[^a-z])(g|kg|t|lb)s?[ _]*(?:co(?:2|₂)[ _.-]*(?:eq|e)?)?" + per_energy);
  static const std::map<std::string, double> kilograms = {{"g", 1e-3}, {"kg", 1}, {"t", 1e3}, {"lb", 0.45359237}};
  std::smatch match;
  if (!std::regex_search(text, match, pattern)) return std::nullopt;
  return SignalUnit{kilograms.at(match[1]) / energy_of(match[2]).value, ""};
}

std::optional<SignalUnit> price_unit(const std::string& text) {
  // Cents come first, as in c€/kWh, euro cents/kWh and GBp/kWh.
  static const std::regex cents(
      "(?:^|[^a-z])(?:(?:euro?|us|€)[ _-]?)?(?:c|cts?|cents?|centimes?|centesimi|¢|p|pence|rp|ore|öre|øre|gbx)[ "
      "_.]?(?:€|eur|\\$|usd)?" +
      per_energy);
  static const std::regex whole(R"((€|\$|£|(?:^|[^a-z])(euros?|[a-z]{3})))" + per_energy);
  static const std::map<std::string, std::string> names = {
      {"€", "EUR"}, {"euro", "EUR"}, {"euros", "EUR"}, {"$", "USD"}, {"£", "GBP"}};
  std::smatch match;
  if (carbon_unit(text)) return std::nullopt;
  if (std::regex_search(text, match, cents)) {
    const bool is_euro = match.str().contains("€") || match.str().contains("eur");
    return SignalUnit{0.01 / energy_of(match[1]).value, is_euro ? "EUR" : ""};
  }
  if (!std::regex_search(text, match, whole)) return std::nullopt;
  const std::string money = match.str(match[2].matched ? 2 : 1);
  if (money == "per") return std::nullopt;
  return SignalUnit{1 / energy_of(match[3]).value,
                    names.contains(money) ? names.at(money) : boost::to_upper_copy(money)};
}

std::optional<SignalUnit> power_unit(const std::string& text) {
  static const std::regex pattern("(?:^|[^a-z/])([km]?)w(?:atts?)?(?![a-z/]|[ _.]*(?:/|per|m))");
  static const std::map<std::string, double> watts = {{"", 1}, {"k", 1e3}, {"m", 1e6}};
  std::smatch match;
  if (!std::regex_search(text, match, pattern)) return std::nullopt;
  return SignalUnit{watts.at(match[1]), ""};
}

void check_range(std::string_view text, double value, SignalKind kind) {
  const double per_kwh = value * kilowatt_hour.value;
  if (kind == SignalKind::carbon && (per_kwh < 0 || per_kwh > 5)) {
    throw InputError(fmt::format("{} is not from 0 to 5000 g/kWh; check the value and its unit", in_quotes(text)));
  }
  if (kind == SignalKind::price ? std::abs(per_kwh) > 1e9 : value > 1e12) {
    throw InputError(fmt::format("{} is out of range; check the value and its unit", in_quotes(text)));
  }
}

}  // namespace

std::optional<SignalUnit> unit_named_in(std::string_view text, SignalKind kind) {
  const std::string lower =
      boost::to_lower_copy(boost::replace_all_copy(std::string(text.substr(0, 200)), "GBp", "gbx"));
  if (kind == SignalKind::solar) return power_unit(lower);
  return kind == SignalKind::carbon ? carbon_unit(lower) : price_unit(lower);
}

const char* example_unit(SignalKind kind) { return std::array{"g/kWh", "EUR/MWh", "kW"}.at(std::to_underlying(kind)); }

SignalUnit parse_signal_unit(std::string_view text, SignalKind kind) {
  if (auto unit = unit_named_in(text, kind)) return *unit;
  throw InputError(fmt::format("{} is not a unit of this signal, as {} is", in_quotes(text), example_unit(kind)));
}

SignalUnit parse_signal_value(std::string_view text, SignalKind kind, const std::optional<SignalUnit>& unit) {
  const std::size_t sign = text.starts_with('+') ? 1 : 0;
  double number = 0;
  const auto [rest, error] = std::from_chars(text.data() + sign, text.data() + text.size(), number);
  const std::string_view symbol(rest, text.end());
  if (error != std::errc() || !std::isfinite(number) || symbol.find_first_of(".,") == 0 ||
      symbol.find_first_of("0123456789") == symbol.find_first_not_of(' ') + (symbol.empty() ? 1 : 0)) {
    throw InputError(fmt::format("{} is not a number; write decimals with a point", in_quotes(text)));
  }
  if (symbol.empty() && !unit) {
    throw InputError(
        fmt::format("{0} has no unit; write it as in \"{1} {2}\"", in_quotes(text), number, example_unit(kind)));
  }
  SignalUnit value = symbol.empty() && unit ? *unit : parse_signal_unit(symbol, kind);
  value.factor *= number;
  check_range(text, value.factor, kind);
  // An inverter's own draw at night is no negative sun.
  if (kind == SignalKind::solar) value.factor = std::max(value.factor, 0.0);
  return value;
}

}  // namespace joulecast
