#include "sim/schedule/timeline.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>

namespace joulecast {
namespace {

constexpr double most_steps = 9000;  // a year's hours

Seconds step_for(Seconds span) {
  for (const Seconds step :
       {Seconds(0.1), Seconds(1), Seconds(10), minute, 5 * minute, 15 * minute, hour, 3 * hour, 6 * hour, day}) {
    if (span / step <= most_steps) return step;
  }
  return std::ceil(span / most_steps / day) * day;
}

}  // namespace

Timeline timeline_of(const Outcome& outcome, const Steps& draw, std::size_t most_bars) {
  const Schedule& schedule = outcome.schedule;
  const Seconds makespan = makespan_of(schedule);
  Timeline timeline{step_for(makespan), {}, {}};
  for (int i = 0; i * timeline.step < makespan; ++i)
    timeline.power.push_back(draw.mean(i * timeline.step, (i + 1) * timeline.step));

  const auto for_each_bar = [&](const auto& visit) {
    for (const Stint& stint : schedule.stints) {
      for (const NodeRange range : std::span(schedule.ranges).subspan(stint.first_range, stint.ranges)) {
        visit(stint, range, static_cast<float>((range.end - range.first) * (stint.end - stint.begin).value));
      }
    }
  };
  float least = 0;
  if (schedule.ranges.size() > most_bars) {
    std::vector<float> areas;
    areas.reserve(schedule.ranges.size());
    for_each_bar([&](const Stint& /*stint*/, NodeRange /*range*/, float area) { areas.push_back(area); });
    std::ranges::nth_element(areas, areas.begin() + static_cast<long>(most_bars), std::greater());
    least = areas[most_bars];
  }
  double all = 0;
  double drawn = 0;
  for_each_bar([&](const Stint& stint, NodeRange range, float area) {
    all += area;
    if (area < least || timeline.bars.size() >= 2 * most_bars) return;
    drawn += area;
    const Job& job = outcome.workload.jobs[stint.job];
    timeline.bars.push_back({stint.begin, stint.end, outcome.accounts[stint.job].wait(job), range, job.source});
  });
  if (all > 0) timeline.drawn_share = drawn / all;
  return timeline;
}

}  // namespace joulecast
