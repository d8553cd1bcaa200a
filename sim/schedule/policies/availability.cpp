#include "sim/schedule/policies/availability.hpp"

#include <algorithm>
#include <ranges>

namespace joulecast {
namespace {

/// A job that asks for no time still needs its nodes for one.
constexpr Seconds moment(1e-3);

}  // namespace

void Availability::reset(const Machine& machine) {
  steps_.assign(1, {machine.now(), machine.free()});
  const auto running = machine.running();
  for (const auto& each : std::ranges::reverse_view(running)) {
    const Seconds end = each.expected_end > machine.now() ? each.expected_end : machine.now() + moment;
    if (end > steps_.back().time) steps_.push_back({end, steps_.back().free});
    steps_.back().free = steps_.back().free + each.room;
  }
}

bool Availability::is_free(Seconds from, Seconds length, Room need) const {
  const Seconds end = from + std::max(length, moment);
  for (auto step = std::ranges::upper_bound(steps_, from, {}, &Step::time) - 1;
       step != steps_.end() && step->time < end; ++step) {
    if (!step->free.holds(need)) return false;
  }
  return true;
}

Seconds Availability::earliest(Seconds from, Seconds length, Room need) const {
  length = std::max(length, moment);
  auto step = std::ranges::upper_bound(steps_, from, {}, &Step::time) - 1;
  for (; step + 1 != steps_.end() && step->time < from + length; ++step) {
    if (!step->free.holds(need)) from = step[1].time;
  }
  return from;
}

Seconds Availability::latest(Seconds until, Seconds length, Room need) const {
  length = std::max(length, moment);
  auto step = std::ranges::lower_bound(steps_, until + length, {}, &Step::time);
  while (step != steps_.begin() && (step == steps_.end() || step->time > until)) {
    // A moment sooner, so that rounding cannot make the job reach into that step.
    if (!(--step)->free.holds(need)) until = step->time - length - moment;
  }
  return until;
}

std::size_t Availability::split_at(Seconds time) {
  const auto after = std::ranges::upper_bound(steps_, time, {}, &Step::time);
  const std::size_t index = after - steps_.begin();
  if (after[-1].time == time) return index - 1;
  steps_.insert(after, {time, after[-1].free});
  return index;
}

void Availability::book(Seconds from, Seconds length, Room need) {
  const std::size_t first = split_at(from);
  const std::size_t last = split_at(from + std::max(length, moment));
  for (std::size_t i = first; i < last; ++i) steps_[i].free = steps_[i].free - need;
}

}  // namespace joulecast
