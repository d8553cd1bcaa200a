// A node's energy counters, whichever way they are read. docs/measuring.md compares the meters.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "sim/model/units.hpp"

namespace joulecast {

/// A meter cannot be opened or read. The text gives the cause and, where there is one, the remedy.
struct MeterError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

enum class Domain : std::uint8_t { package, dram };

/// One counter. A socket of several dies has several for a domain; no two cover the same parts.
struct Channel {
  int socket;
  Domain domain;
  Joules unit;
  std::optional<std::uint64_t> range;  // the count at which it wraps to zero, if that is known
};

class Meter {
 public:
  Meter() = default;
  Meter(const Meter&) = delete;
  Meter& operator=(const Meter&) = delete;
  virtual ~Meter() = default;

  /// Each channel's count, from any origin. Throws MeterError.
  virtual std::vector<std::uint64_t> read() = 0;

  std::string name;
  std::vector<Channel> channels;
};

/// The first meter whose package counters all move, or the one that JOULECAST_METER names. Throws MeterError with the
/// reason of each.
std::unique_ptr<Meter> open_meter();

// Each throws MeterError.
std::unique_ptr<Meter> open_powercap();
std::unique_ptr<Meter> open_perf();
/// A component of PAPI whose events are named like those of its powercap or rapl component.
std::unique_ptr<Meter> open_papi(const std::string& component);

}  // namespace joulecast
