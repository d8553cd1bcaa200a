// The units of signals, as users type them and as downloads put them into a column's title.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "sim/schedule/signals/signal.hpp"

namespace joulecast {

struct SignalUnit {
  double factor;  // to the unit of its kind
  std::string currency;
};

/// In a text such as "EUR/MWh", "carbon_g_per_kwh" or "AC System Output (W)".
std::optional<SignalUnit> unit_named_in(std::string_view text, SignalKind kind);

/// The usual unit, for messages.
const char* example_unit(SignalKind kind);

/// These throw InputError without a place.
SignalUnit parse_signal_unit(std::string_view text, SignalKind kind);

/// A number with its unit, or a bare one if `unit` is known. The value is in `factor`.
SignalUnit parse_signal_value(std::string_view text, SignalKind kind, const std::optional<SignalUnit>& unit);

}  // namespace joulecast
