#include "calib/meters/energy_log.hpp"

#include <fmt/core.h>

#include <csignal>
#include <utility>

namespace joulecast {
namespace {

constexpr std::size_t longest_timeline = 4096;

/// A counter that was reset looks like one that wrapped, but for the power that this would take.
constexpr Watts most_power(10'000);
constexpr Seconds longest_tick(0.1);

Joules advance(const Channel& channel, std::uint64_t before, std::uint64_t now, Seconds elapsed) {
  if (now >= before) return channel.unit * static_cast<double>(now - before);
  if (!channel.range || *channel.range < before) {
    throw MeterError(fmt::format("a counter of socket {} wrapped, and its range is unknown", channel.socket));
  }
  const Joules energy = channel.unit * static_cast<double>(*channel.range - before + now);
  if (energy > most_power * (elapsed + longest_tick)) {
    throw MeterError(fmt::format("a counter of socket {} was reset", channel.socket));
  }
  return energy;
}

}  // namespace

MeasuredEnergy Reading::sum() const {
  MeasuredEnergy total{{}, Joules()};
  for (const auto& [socket, energy] : sockets) {
    total.package += energy.package;
    total.dram = total.dram && energy.dram ? std::optional(*total.dram + *energy.dram) : std::nullopt;
  }
  return total;
}

Reading operator-(Reading later, const Reading& earlier) {
  later.time -= earlier.time;
  for (auto& [socket, energy] : later.sockets) {
    const MeasuredEnergy& before = earlier.sockets.at(socket);
    energy.package -= before.package;
    if (energy.dram && before.dram) *energy.dram -= *before.dram;
  }
  return later;
}

EnergyLog::EnergyLog(std::unique_ptr<Meter> meter, Seconds period) : meter_(std::move(meter)), counts_(meter_->read()) {
  for (const Channel& channel : meter_->channels) {
    MeasuredEnergy& socket = latest_.sockets[channel.socket];
    if (channel.domain == Domain::dram) socket.dram = Joules();
  }
  timeline_.push_back(latest_);
  // The thread starts with all signals blocked: they are for the program that is being measured.
  sigset_t all;
  sigset_t earlier;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &earlier);
  poller_ = std::jthread([this, period](const std::stop_token& stop) { poll(stop, period); });
  pthread_sigmask(SIG_SETMASK, &earlier, nullptr);
}

void EnergyLog::poll(const std::stop_token& stop, Seconds period) {
  std::condition_variable_any stopped;
  std::unique_lock lock(mutex_);
  long spacing = 1;
  const auto is_over = [&] { return stop.stop_requested(); };
  for (long turn = 1; !stopped.wait_for(lock, stop, std::chrono::duration<double>(period.value), is_over); ++turn) {
    update();
    if (turn % spacing != 0) continue;
    timeline_.push_back(latest_);
    if (timeline_.size() <= longest_timeline) continue;
    std::size_t position = 0;
    std::erase_if(timeline_, [&](const Reading&) { return position++ % 2 == 1; });
    spacing *= 2;
  }
}

void EnergyLog::update() {
  if (failure_) return;
  try {
    const std::vector<std::uint64_t> before = std::exchange(counts_, meter_->read());
    const Seconds now(std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count());
    for (std::size_t i = 0; i < counts_.size(); ++i) {
      const Channel& channel = meter_->channels[i];
      const Joules energy = advance(channel, before[i], counts_[i], now - latest_.time);
      MeasuredEnergy& socket = latest_.sockets[channel.socket];
      if (channel.domain == Domain::package) {
        socket.package += energy;
      } else {
        socket.dram = socket.dram.value_or(Joules()) + energy;
      }
    }
    latest_.time = now;
  } catch (const MeterError& error) {
    failure_ = error.what();
  }
}

Reading EnergyLog::read() {
  const std::lock_guard lock(mutex_);
  update();
  if (failure_) throw MeterError(*failure_);
  return latest_;
}

std::vector<Reading> EnergyLog::timeline() const {
  const std::lock_guard lock(mutex_);
  return timeline_;
}

}  // namespace joulecast
