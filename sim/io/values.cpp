#include "sim/io/values.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/predicate.hpp>
#include <boost/algorithm/string/split.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <cctype>
#include <charconv>
#include <cmath>
#include <numeric>
#include <utility>
#include <vector>

#include "kernels/kernel_list.hpp"
#include "sim/io/input_error.hpp"

namespace joulecast {
namespace {

struct Unit {
  std::string_view symbol;
  double factor;
};

/// The units of a dimension. The first is the one that messages suggest.
std::vector<Unit> units_of(Dimension dimension) {
  switch (dimension) {
    case Dimension::time:
      return {{"s", 1},     {"ns", 1e-9}, {"us", 1e-6}, {"µs", 1e-6}, {"μs", 1e-6},
              {"ms", 1e-3}, {"min", 60},  {"h", 3600},  {"d", 86400}};
    case Dimension::frequency: return {{"GHz", 1e9}, {"Hz", 1}, {"kHz", 1e3}, {"MHz", 1e6}};
    case Dimension::power: return {{"W", 1}, {"mW", 1e-3}, {"kW", 1e3}, {"MW", 1e6}};
    case Dimension::energy:
      return {{"J", 1}, {"uJ", 1e-6}, {"µJ", 1e-6}, {"μJ", 1e-6}, {"mJ", 1e-3}, {"kJ", 1e3}, {"MJ", 1e6}, {"GJ", 1e9}};
    case Dimension::size:
      return {{"GB", 1e9},     {"B", 1},        {"kB", 1e3},     {"MB", 1e6},    {"TB", 1e12},
              {"KiB", 0x1p10}, {"MiB", 0x1p20}, {"GiB", 0x1p30}, {"TiB", 0x1p40}};
    case Dimension::bandwidth:
      return {{"GB/s", 1e9},     {"B/s", 1},        {"kB/s", 1e3},       {"MB/s", 1e6},       {"TB/s", 1e12},
              {"MiB/s", 0x1p20}, {"GiB/s", 0x1p30}, {"Mbit/s", 1e6 / 8}, {"Gbit/s", 1e9 / 8}, {"Gb/s", 1e9 / 8}};
    case Dimension::flop_rate: return {{"Gflop/s", 1e9}, {"flop/s", 1}, {"Mflop/s", 1e6}, {"Tflop/s", 1e12}};
    case Dimension::energy_per_byte: return {{"pJ/B", 1e-12}, {"nJ/B", 1e-9}, {"J/B", 1}};
    case Dimension::energy_per_flop: return {{"pJ/flop", 1e-12}, {"nJ/flop", 1e-9}, {"J/flop", 1}};
    case Dimension::percentage: return {{"%", 0.01}};
    case Dimension::count:
    case Dimension::ratio: break;
  }
  return {{"", 1}};
}

double unit_factor(std::string_view text, std::string_view number, const std::string& symbol, Dimension dimension) {
  const std::vector<Unit> units = units_of(dimension);
  std::vector<std::string_view> symbols;
  std::vector<double> alike;
  for (const Unit& unit : units) {
    if (unit.symbol == symbol) return unit.factor;
    if (boost::iequals(unit.symbol, symbol)) alike.push_back(unit.factor);
    symbols.push_back(unit.symbol);
  }
  // Letter case is forgiven, except where it tells milli from mega, or bits from bytes.
  const bool may_be_bits = symbol.ends_with('b') || symbol.ends_with("b/s");
  if (alike.size() == 1 && !may_be_bits) return alike.front();
  if (symbols.front().empty()) throw InputError(fmt::format("{} is not a plain number", in_quotes(text)));
  if (symbol.empty()) {
    throw InputError(fmt::format("{} has no unit; write \"{} {}\"", in_quotes(text), number, symbols.front()));
  }
  throw InputError(fmt::format("{} has the wrong unit; use one of: {}", in_quotes(text), fmt::join(symbols, ", ")));
}

std::vector<int> parse_counts(std::string_view text, std::string_view separators, int min, int max) {
  std::vector<std::string> parts;
  boost::split(parts, text, [&](char c) { return separators.contains(c); });
  std::vector<int> counts;
  counts.reserve(parts.size());
  for (const std::string& part : parts) counts.push_back(parse_count(part, min, max));
  return counts;
}

const std::array<std::string, 2> precision_names = {"double", "single"};
const std::array<std::string, 3> fidelity_names = {"sampled", "full", "execute"};
const std::array<std::string, 3> standing_names = {"measured", "published", "assumed"};

}  // namespace

double parse_quantity(std::string_view text, Dimension dimension, double min, double max) {
  const std::string trimmed = boost::trim_copy(std::string(text));
  const char* const begin = trimmed.data() + (trimmed.starts_with('+') ? 1 : 0);
  const char* const end = trimmed.data() + trimmed.size();
  double number = 0;
  const auto [rest, error] = std::from_chars(begin, end, number);
  if (error != std::errc() || !std::isfinite(number))
    throw InputError(fmt::format("{} is not a number", in_quotes(text)));
  if (*rest == ',') {
    throw InputError(fmt::format(
        "{} has a comma; write decimals with a point, no thousands separator, and a list as [a, b]", in_quotes(text)));
  }
  std::string symbol(rest, end);
  for (const std::string_view space : {"\u00a0", "\u202f"}) {  // the no-break spaces of typeset text
    if (symbol.starts_with(space)) symbol.erase(0, space.size());
  }
  const double si = number * unit_factor(text, {begin, rest}, boost::trim_copy(symbol), dimension);
  if (dimension == Dimension::count && si != std::floor(si)) {
    throw InputError(fmt::format("{} is not a whole number", in_quotes(text)));
  }
  if (si < min || si > max) {
    throw InputError(fmt::format("{} is out of range; use {} to {}", in_quotes(text), format_quantity(min, dimension),
                                 format_quantity(max, dimension)));
  }
  return si;
}

std::string format_quantity(double si, Dimension dimension, int digits) {
  if (dimension == Dimension::count) return fmt::format("{:.0f}", si);
  if (dimension == Dimension::ratio) return fmt::format("{:.{}g}", si, digits);
  // The largest unit that leaves at least 1. Binary units only for whole numbers of them, and bits and days never.
  const std::vector<Unit> units = units_of(dimension);
  Unit best = si == 0 ? units.front() : std::ranges::min(units, {}, &Unit::factor);
  for (const Unit& unit : units) {
    const bool suits = !unit.symbol.contains("iB") || std::fmod(si, unit.factor) == 0;
    const bool bits = unit.symbol.contains('b');
    if (suits && !bits && unit.symbol != "d" && unit.factor <= si * (1 + 1e-12) && unit.factor > best.factor)
      best = unit;
  }
  // Rounded apart from printing, which would make 1e+03 of 999.6.
  return fmt::format("{:.{}g} {}", std::stod(fmt::format("{:.{}g}", si / best.factor, digits)), std::max(digits, 6),
                     best.symbol);
}

int parse_count(std::string_view text, int min, int max) {
  // 8.640 is eight thousand to half of the world.
  if (const auto point = text.find('.'); point <= 3 && text.size() == point + 4) {
    throw InputError(fmt::format("{} is ambiguous; write a whole number without separators", in_quotes(text)));
  }
  return static_cast<int>(parse_quantity(text, Dimension::count, min, max));
}

bool same_word(std::string_view one, std::string_view other) {
  return std::ranges::equal(one, other,
                            [](unsigned char a, unsigned char b) { return std::tolower(a) == std::tolower(b); });
}

std::size_t parse_choice(std::string_view what, std::string_view text, std::span<const std::string> names) {
  const auto found = std::ranges::find(names, boost::to_lower_copy(boost::trim_copy(std::string(text))));
  if (found == names.end()) throw InputError(unknown(what, text, names));
  return found - names.begin();
}

std::vector<std::string> kernel_words() {
  std::vector<std::string> names;
  names.reserve(kernel_names.size());
  for (const KernelName& kernel : kernel_names) names.emplace_back(kernel.name);
  return names;
}

std::string parse_kernel(std::string_view text) {
  const std::vector<std::string> names = kernel_words();
  return names[parse_choice("kernel", text, names)];
}

Precision parse_precision(std::string_view text) {
  return static_cast<Precision>(parse_choice("precision", text, precision_names));
}

Fidelity parse_fidelity(std::string_view text) {
  return static_cast<Fidelity>(parse_choice("fidelity", text, fidelity_names));
}

Standing parse_standing(std::string_view text) {
  return static_cast<Standing>(parse_choice("standing", text, standing_names));
}

Placement parse_placement(std::string_view text) {
  try {
    Placement placement = parse_counts(text, "+", 0, max_ranks);
    if (placement.size() <= 16 && std::reduce(placement.begin(), placement.end()) > 0) return placement;
  } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): the message below says more
  }
  throw InputError(
      fmt::format("{} is not a placement; give the ranks on each socket, as in 24+24 or 24+0", in_quotes(text)));
}

Grid parse_grid(std::string_view text) {
  try {
    const std::vector<int> sides = parse_counts(text, "xX", 1, max_ranks);
    if (sides.size() == 2) return {sides[0], sides[1]};
    if (sides.size() == 3 && sides[0] * sides[1] <= max_ranks) return {sides[0], sides[1], sides[2]};
  } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): the message below says more
  }
  throw InputError(
      fmt::format("{} is not a grid; give rows and columns, as in 12x12, or for a stencil 4x6x6", in_quotes(text)));
}

Seconds parse_duration(std::string_view text) { return Seconds(parse_quantity(text, Dimension::time, 0, 1e7)); }

std::optional<Watts> parse_power_cap(std::string_view text) {
  if (boost::iequals(text, "none")) return std::nullopt;
  return Watts(parse_quantity(text, Dimension::power, 0, 1e5));
}

std::optional<Hertz> parse_frequency(std::string_view text) {
  if (boost::iequals(text, "auto")) return std::nullopt;
  // Whole hertz, so that 2.1 GHz and 2100 MHz are one value.
  return Hertz(std::round(parse_quantity(text, Dimension::frequency, 1e7, 1e11)));
}

std::string cap_word(const Throttle& throttle) {
  return throttle.power_cap ? fmt::format("{}W", throttle.power_cap->value) : "none";
}

std::string clock_word(const Throttle& throttle) {
  return throttle.frequency ? fmt::format("{}Hz", throttle.frequency->value) : "auto";
}

std::vector<std::string> expand_range(std::string_view text, Dimension dimension) {
  const std::size_t dots = text.find("..");
  if (dots == std::string_view::npos) return {std::string(text)};
  const std::string rest(text.substr(dots + 2));
  const std::size_t word = boost::to_lower_copy(rest).find("step");
  if (word == std::string::npos || rest.starts_with('.')) {
    throw InputError(fmt::format("{} is not a range; write it as FROM..TO step STEP", in_quotes(text)));
  }
  const auto number = [&](std::string_view part) -> double {
    const std::string trimmed = boost::trim_copy(std::string(part));
    return dimension == Dimension::count ? parse_count(trimmed, 0, 1 << 30)
                                         : parse_quantity(trimmed, dimension, 0, 1e12);
  };
  const double from = number(text.substr(0, dots));
  const double to = number(rest.substr(0, word));
  const double step = number(rest.substr(word + 4));
  if (step == 0) throw InputError(fmt::format("{} has a step of 0; give a larger one", in_quotes(text)));
  // The margin lets 1.2 GHz..2.3 GHz step 0.1 GHz reach its end.
  const double steps = std::floor(std::abs(to - from) / step + 1e-6);
  if (steps >= longest_range) {
    throw InputError(fmt::format("{} has {:.0f} values, over the limit of {}; take a larger step", in_quotes(text),
                                 steps + 1, longest_range));
  }
  std::vector<std::string> values;
  for (int i = 0; i <= steps; ++i)
    values.push_back(format_quantity(from + std::copysign(step, to - from) * i, dimension, 12));
  return values;
}

std::string to_text(Precision precision) { return precision_names.at(std::to_underlying(precision)); }
std::string to_text(Fidelity fidelity) { return fidelity_names.at(std::to_underlying(fidelity)); }
std::string to_text(Standing standing) { return standing_names.at(std::to_underlying(standing)); }
std::string to_text(const Placement& placement) { return fmt::format("{}", fmt::join(placement, "+")); }
std::string to_text(Watts cap) { return fmt::format("{:g} W", cap.value); }
std::string to_text(Hertz clock) { return fmt::format("{:g} GHz", clock.value / 1e9); }

std::string to_text(const Throttle& throttle) {
  const std::string cap = throttle.power_cap ? to_text(*throttle.power_cap) : "";
  return throttle.frequency ? cap + (cap.empty() ? "" : ", ") + to_text(*throttle.frequency) : cap;
}

std::string to_text(Grid grid) {
  return fmt::format("{}x{}{}", grid.rows, grid.columns, grid.layers > 1 ? fmt::format("x{}", grid.layers) : "");
}

}  // namespace joulecast
