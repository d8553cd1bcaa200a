#include "calib/fit/run_selection.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <tuple>

namespace joulecast {
namespace {

constexpr Seconds shortest_solve(0.01);
// RAPL ticks once a millisecond, so an energy over less than this is more than 2 % off.
constexpr Seconds shortest_window(0.05);
constexpr Seconds shortest_gpu_window(0.9);  // NVML ticks up to a hundred times more slowly
constexpr double repeat_scatter = 0.05;

std::optional<std::string> flaw_of(const MeasuredRun& run, bool allow_busy) {
  for (const auto part : energy_parts) {
    if ((run.energies.*part).value_or(Joules(1)) < Joules()) return "with a negative energy";
  }
  if (run.disturbed() && !allow_busy) return "measured on a busy node";
  return std::nullopt;
}

/// Drops the energies that tell nothing. Tools write 0 for what they did not measure.
MeasuredRun without_blanks(MeasuredRun run) {
  for (const auto part : energy_parts) {
    const bool too_short = run.window < (part == &Energies::gpu ? shortest_gpu_window : shortest_window) ||
                           run.window <= run.window_resolution;
    if (too_short || run.energies.*part == Joules() || run.activity == Activity::ping_pong)
      (run.energies.*part).reset();
  }
  return run;
}

/// Judged for all repeats together: to keep only those that the clock rounded up would make them look slow.
bool is_very_short(const std::vector<MeasuredRun>& repeats) {
  const MeasuredRun& middle = repeats[(repeats.size() - 1) / 2];
  const bool repeats_itself = middle.fills_window() || middle.activity == Activity::ping_pong;
  return repeats.front().time <= middle.time_resolution / 2 || middle.time <= middle.time_resolution ||
         (!repeats_itself && middle.time < shortest_solve);
}

}  // namespace

std::string describe(const Omissions& omissions, std::size_t runs) {
  int total = 0;
  std::vector<std::string> reasons;
  for (const auto& [reason, count] : omissions) {
    total += count;
    reasons.push_back(fmt::format("{} {}", count, reason));
  }
  if (total == 0) return fmt::format("none of {} runs left out", runs);
  return fmt::format("{} of {} runs left out ({})", total, runs, fmt::join(reasons, ", "));
}

std::vector<std::vector<MeasuredRun>> usable_repeats(const std::vector<MeasuredRun>& runs, bool allow_busy,
                                                     Omissions& omissions) {
  std::map<std::tuple<Configuration, int, std::optional<int>, std::optional<int>, Flops, Bytes>, std::size_t> positions;
  std::vector<std::vector<MeasuredRun>> groups;
  for (const MeasuredRun& run : runs) {
    if (const auto flaw = flaw_of(run, allow_busy)) {
      ++omissions[*flaw];
      continue;
    }
    const auto [entry, is_new] = positions.try_emplace(
        {run.configuration, run.nodes, run.metered_sockets, run.metered_gpus, run.flops, run.dram_bytes},
        groups.size());
    if (is_new) groups.emplace_back();
    groups[entry->second].push_back(without_blanks(run));
  }
  for (auto& repeats : groups) std::ranges::stable_sort(repeats, {}, &MeasuredRun::time);
  std::erase_if(groups, [&](const std::vector<MeasuredRun>& repeats) {
    if (!is_very_short(repeats)) return false;
    omissions["too short to time"] += static_cast<int>(repeats.size());
    return true;
  });
  return groups;
}

bool is_counted_under_cap(const MeasuredRun& run) {
  const Configuration& asked = run.configuration;
  if (!asked.throttle.power_cap || run.activity != Activity::counted) return false;
  if (!run.energies.package) return true;
  // As if all of it were drawn by sockets as full as the fullest.
  const double sockets = std::max(1.0, 1.0 * asked.ranks / std::ranges::max(asked.placement));
  return *run.energies.package / run.window / sockets > *asked.throttle.power_cap * 0.9;
}

MeasuredRun typical_run(const std::vector<MeasuredRun>& repeats, Omissions& omissions) {
  MeasuredRun mean = repeats.front();
  // These last as long as they were told to, so a longer one is not a slower one.
  const bool has_no_pace = mean.activity == Activity::idle || mean.activity == Activity::polling;
  const Seconds limit = repeats[(repeats.size() - 1) / 2].time * (1 + repeat_scatter) + mean.time_resolution;
  std::vector<MeasuredRun> kept = repeats;
  const auto slow = std::erase_if(kept, [&](const MeasuredRun& run) { return !has_no_pace && run.time > limit; });
  if (slow > 0) omissions["over 5 % slower than their repeats"] += static_cast<int>(slow);

  const auto count = static_cast<double>(kept.size());
  mean.time =
      std::transform_reduce(kept.begin(), kept.end(), Seconds(), std::plus(), std::mem_fn(&MeasuredRun::time)) / count;
  mean.window =
      std::transform_reduce(kept.begin(), kept.end(), Seconds(), std::plus(), std::mem_fn(&MeasuredRun::window)) /
      count;
  mean.time_resolution = mean.time_resolution / std::sqrt(count);
  mean.window_resolution = mean.window_resolution / std::sqrt(count);
  for (const auto part : energy_parts) {
    Joules energy;
    Seconds window;
    for (const MeasuredRun& run : kept) {
      if (!(run.energies.*part)) continue;
      energy += (run.energies.*part).value_or(Joules());
      window += run.window;
    }
    mean.energies.*part = window > Seconds() ? std::optional(energy * (mean.window / window)) : std::nullopt;
  }
  return mean;
}

}  // namespace joulecast
