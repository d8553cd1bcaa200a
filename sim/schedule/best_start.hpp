// When, and on how many nodes, one job costs least.
#pragma once

#include <optional>
#include <span>

#include "sim/schedule/scenario.hpp"

namespace joulecast {

struct Start {
  Shape shape;
  Seconds delay;
  double cost;  // kg, money, or joules outside the green windows, by the policy; else joules
};

struct StartAdvice {
  Start best;
  std::optional<Start> at_once;  // of the same shape, where the signal allows that
};

/// Waits for up to max_delay from `now`. Values that the signal has for the future are used; beyond them, each day is
/// as the last. Throws InputError if the signal tells nothing.
StartAdvice best_start(const ScheduleScenario& scenario, const Setup& setup, std::span<const Shape> shapes,
                       Instant now);

}  // namespace joulecast
