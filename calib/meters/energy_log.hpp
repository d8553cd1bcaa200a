// Turns a meter's wrapping counters into energy since the start. A thread polls them, so that no wrap is lost.
#pragma once

#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "calib/meters/meter.hpp"

namespace joulecast {

/// Of one socket, or of several.
struct MeasuredEnergy {
  Joules package;
  std::optional<Joules> dram;  // none: not measured

  [[nodiscard]] Joules total() const { return package + dram.value_or(Joules()); }
};

/// What has been used from the start of the log until `time`, or between two such readings.
struct Reading {
  Seconds time;
  std::map<int, MeasuredEnergy> sockets;

  [[nodiscard]] MeasuredEnergy sum() const;
  friend Reading operator-(Reading later, const Reading& earlier);
};

class EnergyLog {
 public:
  /// The quickest counter, AMD's, wraps in four minutes. Throws MeterError.
  explicit EnergyLog(std::unique_ptr<Meter> meter, Seconds period = Seconds(0.1));

  [[nodiscard]] const std::string& meter_name() const { return meter_->name; }

  /// Reads the counters now. Throws MeterError if any energy since the start is unknown.
  Reading read();

  /// Evenly spaced readings since the start. Beyond 4,096 of them, every second one is dropped.
  [[nodiscard]] std::vector<Reading> timeline() const;

 private:
  void poll(const std::stop_token& stop, Seconds period);
  void update();

  std::unique_ptr<Meter> meter_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  mutable std::mutex mutex_;
  std::vector<std::uint64_t> counts_;
  Reading latest_;
  std::vector<Reading> timeline_;
  std::optional<std::string> failure_;
  std::jthread poller_;
};

}  // namespace joulecast
