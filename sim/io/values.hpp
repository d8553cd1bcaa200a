// Single values as users type them, in files and on the command line. Parsers throw InputError without a place.
#pragma once

#include <fmt/core.h>

#include <concepts>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "sim/model/parameters.hpp"
#include "sim/model/run.hpp"

namespace joulecast {

/// A number with its unit, such as "2.1 GHz", in SI units. It must lie from `min` to `max`.
double parse_quantity(std::string_view text, Dimension dimension, double min, double max);
std::string format_quantity(double si, Dimension dimension, int digits = 6);

int parse_count(std::string_view text, int min, int max);

/// A parser of counts from 1 to `max`.
inline auto count_up_to(int max) {
  return [max](std::string_view text) { return parse_count(text, 1, max); };
}

/// Whatever their letter case.
bool same_word(std::string_view one, std::string_view other);

/// The position of `text` among `names`, whatever its letter case.
std::size_t parse_choice(std::string_view what, std::string_view text, std::span<const std::string> names);

std::vector<std::string> kernel_words();
std::string parse_kernel(std::string_view text);
Precision parse_precision(std::string_view text);
Fidelity parse_fidelity(std::string_view text);
Standing parse_standing(std::string_view text);
Placement parse_placement(std::string_view text);
Grid parse_grid(std::string_view text);
Seconds parse_duration(std::string_view text);
std::optional<Watts> parse_power_cap(std::string_view text);
std::optional<Hertz> parse_frequency(std::string_view text);

/// One word each, from which those two parsers get the very same value back.
std::string cap_word(const Throttle& throttle);
std::string clock_word(const Throttle& throttle);

inline constexpr int longest_range = 1000;

/// The values of a range such as "70 W..150 W step 10 W", which may also fall; any other text by itself.
std::vector<std::string> expand_range(std::string_view text, Dimension dimension);

std::string counted(std::integral auto count, std::string_view thing) {
  return fmt::format("{} {}{}", count, thing, count == 1 ? "" : "s");
}

std::string to_text(Precision precision);
std::string to_text(Fidelity fidelity);
std::string to_text(Standing standing);
std::string to_text(const Placement& placement);
std::string to_text(Watts cap);
std::string to_text(Hertz clock);
/// Empty where nothing is set.
std::string to_text(const Throttle& throttle);
std::string to_text(Grid grid);

}  // namespace joulecast
