#include <algorithm>
#include <cmath>

#include "sim/schedule/signals/signal.hpp"

namespace joulecast {
namespace {

class DailySignal : public Signal {
 public:
  DailySignal(Label label, std::vector<DailyChange> changes, const TimeZone& zone)
      : Signal(std::move(label)), zone_(zone) {
    std::ranges::sort(changes, {}, &DailyChange::time_of_day);
    double value = changes.back().value;
    for (const DailyChange& change : changes) day_.extend(change.time_of_day, std::exchange(value, change.value));
    day_.extend(day, value);
  }

  [[nodiscard]] Steps over(Instant start, Seconds from, Seconds to) const override {
    Steps steps(from);
    if (day_.size() == 1) steps.extend(to, day_.value(0));
    // Whole seconds, so that each pass ends exactly on an edge.
    Instant now{Seconds(std::floor((start + from).since_1970.value))};
    while (steps.end() < to) {
      const Seconds offset = offset_at(now, zone_);
      const Seconds clock = now.since_1970 + offset;
      const Seconds time_of_day = clock - std::floor(clock / day) * day;
      const std::size_t step = day_.step_at(time_of_day);
      Seconds length = day_.edge(step + 1) - time_of_day;
      if (offset_at(now + length, zone_) != offset) length = until_clock_change(now, length);
      now = now + length;
      steps.extend(std::min(to, now - start), day_.value(step));
    }
    return steps;
  }

  [[nodiscard]] bool is_rule() const override { return true; }

 private:
  [[nodiscard]] Seconds until_clock_change(Instant now, Seconds at_most) const {
    Seconds before{};
    while (at_most - before > Seconds(1)) {
      const Seconds middle(std::floor((before + at_most).value / 2));
      (offset_at(now + middle, zone_) == offset_at(now, zone_) ? before : at_most) = middle;
    }
    return at_most;
  }

  TimeZone zone_;
  Steps day_;
};

}  // namespace

SignalPointer daily_signal(Signal::Label label, std::vector<DailyChange> changes, const TimeZone& zone) {
  return std::make_shared<DailySignal>(std::move(label), std::move(changes), zone);
}

SignalPointer window_signal(Signal::Label label, const std::vector<DailyWindow>& windows, double inside, double outside,
                            const TimeZone& zone) {
  std::vector<DailyChange> changes;
  const auto add = [&](Seconds time) {
    const auto holds = [&](const DailyWindow& window) {
      return window.from < window.to ? time >= window.from && time < window.to
                                     : time >= window.from || time < window.to;
    };
    if (time < day) changes.push_back({time, std::ranges::any_of(windows, holds) ? inside : outside});
  };
  add({});
  for (const DailyWindow& window : windows) {
    add(window.from);
    add(window.to);
  }
  return daily_signal(std::move(label), std::move(changes), zone);
}

}  // namespace joulecast
