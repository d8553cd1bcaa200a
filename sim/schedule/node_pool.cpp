#include "sim/schedule/node_pool.hpp"

#include <algorithm>

namespace joulecast {
namespace {

constexpr Seconds long_ago = -1 * never;

}  // namespace

NodePool::NodePool(const Cluster& cluster, Schedule& schedule) : cluster_(cluster), schedule_(schedule) {
  give_back({0, cluster.nodes}, Seconds());
}

void NodePool::give_back(NodeRange range, Seconds now) {
  const Seconds halts = now + cluster_.idle_shutdown.value_or(never);
  auto below = std::ranges::partition_point(free_, [&](const Free& each) { return each.range.first > range.first; });
  const bool joins_below = below != free_.end() && below->range.end == range.first && below->halts == halts;
  const bool joins_above = below != free_.begin() && below[-1].range.first == range.end && below[-1].halts == halts;
  if (joins_above) {
    below[-1].range.first = joins_below ? below->range.first : range.first;
    if (joins_below) free_.erase(below);
  } else if (joins_below) {
    below->range.end = range.end;
  } else {
    free_.insert(below, {range, halts});
  }
}

Seconds NodePool::take(int count, Seconds now) {
  const std::size_t first_taken = schedule_.ranges.size();
  Seconds ready = now;
  auto lowest_left = free_.end();
  const auto take_those = [&](const auto& suits) {
    for (auto each = free_.end(); count > 0 && each != free_.begin();) {
      auto& [range, halts] = *--each;
      const int taken = std::min(count, range.end - range.first);
      if (taken == 0 || !suits(halts)) continue;
      schedule_.ranges.push_back({range.first, range.first + taken});
      range.first += taken;
      count -= taken;
      lowest_left = std::min(lowest_left, each);
      if (halts < now) ready = std::max(ready, wake(taken, halts, now));
    }
  };
  if (cluster_.idle_shutdown) {
    settle(now);
    lowest_left = free_.end();
  }
  take_those([&](Seconds halts) { return halts >= now; });
  take_those([&](Seconds halts) { return halts == long_ago; });
  take_those([&](Seconds /*halts*/) { return true; });
  free_.erase(
      std::remove_if(lowest_left, free_.end(), [](const Free& each) { return each.range.first == each.range.end; }),
      free_.end());
  if (cluster_.idle_shutdown) {
    auto& ranges = schedule_.ranges;
    std::ranges::sort(ranges.begin() + static_cast<long>(first_taken), ranges.end(), {}, &NodeRange::first);
    std::size_t last = first_taken;
    for (std::size_t i = first_taken + 1; i < ranges.size(); ++i) {
      if (ranges[i].first == ranges[last].end) {
        ranges[last].end = ranges[i].end;
      } else {
        ranges[++last] = ranges[i];
      }
    }
    ranges.resize(std::min(ranges.size(), last + 1));
  }
  return ready;
}

/// Nodes that are off by now are all alike, which keeps the list short.
void NodePool::settle(Seconds now) {
  std::size_t kept = 0;
  for (Free each : free_) {
    if (each.halts != long_ago && each.halts < now - cluster_.shutdown.halt_time) {
      note_halt(each.range.end - each.range.first, each.halts);
      each.halts = long_ago;
    }
    if (kept > 0 && free_[kept - 1].halts == each.halts && free_[kept - 1].range.first == each.range.end) {
      free_[kept - 1].range.first = each.range.first;
    } else {
      free_[kept++] = each;
    }
  }
  free_.resize(kept);
}

void NodePool::note_halt(int count, Seconds halts) {
  schedule_.rest_changes.push_back({halts, count * (cluster_.halt_power() - cluster_.idle_power)});
  schedule_.rest_changes.push_back(
      {halts + cluster_.shutdown.halt_time, count * (cluster_.off_power() - cluster_.halt_power())});
}

/// A node that has begun to halt must finish that first.
Seconds NodePool::wake(int count, Seconds halts, Seconds now) {
  if (halts != long_ago) note_halt(count, halts);
  const Seconds boots = std::max(now, halts + cluster_.shutdown.halt_time);
  const Seconds ready = boots + cluster_.shutdown.boot_time;
  schedule_.rest_changes.push_back({boots, count * (cluster_.boot_power() - cluster_.off_power())});
  schedule_.rest_changes.push_back({ready, count * (cluster_.idle_power - cluster_.boot_power())});
  return ready;
}

}  // namespace joulecast
