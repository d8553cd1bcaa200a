#include "calib/meters/gpu_log.hpp"

#include <utility>

#include "calib/meters/nvml.hpp"

namespace joulecast {
namespace {

constexpr Seconds polling_period(0.05);
constexpr Seconds shortest_interval(0.5);

}  // namespace

GpuLog::GpuLog() {
  try {
    if (auto meter = open_gpu_meter()) log_.emplace(std::move(meter), polling_period);
  } catch (const MeterError& error) {
    failure_ = error.what();
  }
}

std::optional<Reading> GpuLog::read() {
  try {
    if (log_) return log_->read();
  } catch (const MeterError& error) {
    failure_ = error.what();
    log_.reset();
  }
  return std::nullopt;
}

std::vector<GpuLog::Point> GpuLog::timeline(int gpu, const Reading& from, const Reading& to) const {
  std::vector<Point> points;
  const auto energy = [gpu](const Reading& reading) { return reading.sockets.at(gpu).package; };
  const Reading* last = &from;
  const auto add = [&](const Reading& reading) {
    points.push_back({reading.time - from.time, (energy(reading) - energy(*last)) / (reading.time - last->time)});
    last = &reading;
  };
  const std::vector<Reading> readings = log_ ? log_->timeline() : std::vector<Reading>();
  // The counter moves in steps, so an interval ends at a reading that has just seen one.
  for (std::size_t i = 1; i < readings.size(); ++i) {
    const bool has_room =
        readings[i].time >= last->time + shortest_interval && readings[i].time + shortest_interval <= to.time;
    if (has_room && energy(readings[i]) > energy(readings[i - 1])) add(readings[i]);
  }
  add(to);
  return points;
}

}  // namespace joulecast
