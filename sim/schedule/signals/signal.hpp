// What the grid and the sun offer over time.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "sim/io/time_stamps.hpp"
#include "sim/schedule/steps.hpp"

namespace joulecast {

/// Their values are in kg of CO2 a joule, in money a joule, and in watts.
enum class SignalKind : std::uint8_t { carbon, price, solar };

class Signal {
 public:
  struct Label {
    std::string name;      // short enough for a cell
    std::string origin;    // says exactly what was read
    std::string currency;  // of a price, where it is known
  };

  explicit Signal(Label label) : label_(std::move(label)) {}
  virtual ~Signal() = default;

  [[nodiscard]] const Label& label() const { return label_; }

  /// Between two times, which count from `start`. NaN where the signal has no value.
  [[nodiscard]] virtual Steps over(Instant start, Seconds from, Seconds to) const = 0;

  /// Throws InputError, with the cause, unless there is a value throughout.
  virtual void require(Instant /*from*/, Instant /*to*/) const {}

  /// Whether it is a rule, such as a tariff, and so needs no forecast.
  [[nodiscard]] virtual bool is_rule() const = 0;

  /// Whether it has values for certain dates only.
  [[nodiscard]] virtual bool is_dated() const { return false; }

 private:
  Label label_;
};

using SignalPointer = std::shared_ptr<const Signal>;

/// A value that holds from a time of day to the next change, also over midnight.
struct DailyChange {
  Seconds time_of_day;
  double value;
};

/// The same by the clock on every day. There must be a change.
SignalPointer daily_signal(Signal::Label label, std::vector<DailyChange> changes, const TimeZone& zone);

/// By the clock. It passes midnight if `to` is the earlier.
struct DailyWindow {
  Seconds from;
  Seconds to;
};

/// One value within the windows, and another outside.
SignalPointer window_signal(Signal::Label label, const std::vector<DailyWindow>& windows, double inside, double outside,
                            const TimeZone& zone);

}  // namespace joulecast
