#include "sim/schedule/best_start.hpp"

#include <algorithm>
#include <cmath>

namespace joulecast {
namespace {

/// Of starts that cost this little more than the best, the one that ends first is taken.
constexpr double tie = 0.002;

std::vector<Slot> slots_ahead(const ScheduleScenario& scenario, const Setup& setup, Instant now) {
  Forecast forecast = scenario.brief(setup).forecast;
  if (!setup.policy->plans()) {
    forecast = {setup.policy->aim == Aim::windows ? scenario.windows
                                                  : daily_signal({}, {{Seconds(), 0}}, scenario.zone)};
  }
  forecast.sight = forecast.sun_sight = Forecast::Sight::best_known;
  std::vector<Slot> slots = forecast.slots(now, Seconds());
  for (Slot& slot : slots) slot.value = setup.policy->plans() ? slot.value * setup.pue : 1 - slot.value;
  return slots;
}

/// NaN if it runs into the unknown.
double cost_of(const std::vector<Slot>& slots, const Cluster& cluster, const Shape& shape, Seconds start) {
  const Seconds end = start + shape.time;
  double cost = end > slots.back().end ? NAN : 0;
  for (const Slot& slot : slots) {
    const Seconds part = std::min(end, slot.end) - std::max(start, slot.begin);
    const Watts spare_sun = std::max(slot.sun - (cluster.nodes - shape.nodes) * cluster.least_rest(), Watts());
    if (part > Seconds()) cost += slot.value * (std::max(shape.nodes * shape.power - spare_sun, Watts()) * part).value;
  }
  return cost;
}

}  // namespace

StartAdvice best_start(const ScheduleScenario& scenario, const Setup& setup, std::span<const Shape> shapes,
                       Instant now) {
  const std::vector<Slot> slots = slots_ahead(scenario, setup, now);
  const Cluster cluster = scenario.cluster(setup);
  const auto energy = [](const Shape& shape) { return (shape.nodes * shape.power * shape.time).value; };
  std::vector<Start> starts;
  for (const Shape& shape : shapes) {
    const auto consider = [&](Seconds delay) {
      if (delay < Seconds() || delay > setup.max_delay) return;
      if (const double cost = cost_of(slots, cluster, shape, delay); !std::isnan(cost))
        starts.push_back({shape, delay, cost});
    };
    // The cost is straight between the starts at which the job begins or ends with a slot.
    consider(setup.max_delay);
    for (const Slot& slot : slots) {
      consider(slot.begin);
      consider(slot.end - shape.time);
    }
  }
  const Shape& leanest = *std::ranges::min_element(shapes, {}, energy);
  if (starts.empty()) {
    const bool has_holes = std::ranges::any_of(slots, [](const Slot& slot) { return std::isnan(slot.value); });
    if (has_holes) scenario.brief(setup).forecast.signal->require(now + -1 * day, now);
    return {{leanest, {}, NAN}, {}};
  }
  // Where several shapes cost nothing, as within a window, energy decides.
  const double least = std::ranges::min(starts, {}, &Start::cost).cost;
  std::erase_if(starts, [&](const Start& each) { return each.cost > least + tie * std::abs(least); });
  const double least_energy =
      energy(std::ranges::min(starts, {}, [&](const Start& each) { return energy(each.shape); }).shape);
  if (least == 0)
    std::erase_if(starts, [&](const Start& each) { return energy(each.shape) > least_energy * (1 + tie); });
  const Start best = std::ranges::min(starts, {}, [](const Start& each) { return each.delay + each.shape.time; });
  const double at_once = cost_of(slots, cluster, best.shape, Seconds());
  return {best, std::isnan(at_once) ? std::nullopt : std::optional(Start{best.shape, {}, at_once})};
}

}  // namespace joulecast
