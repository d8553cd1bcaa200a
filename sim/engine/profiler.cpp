#include "sim/engine/profiler.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "sim/engine/dry_ranks.hpp"
#include "sim/engine/outline.hpp"

namespace joulecast {
namespace {

constexpr long stretches_per_phase = 24;

std::vector<WorkProfile::Part> parts_of(const std::vector<DryRanks::Stated>& stated, const Layout& layout) {
  std::map<std::pair<int, WorkClass>, Work> by_rank;
  for (const auto& [rank, work] : stated) {
    const auto [entry, is_first] = by_rank.try_emplace({rank, work.work_class}, work);
    if (is_first) continue;
    entry->second.flops += work.flops;
    entry->second.bytes += work.bytes;
    entry->second.calls += work.calls;
    entry->second.working_set = std::max(entry->second.working_set, work.working_set);
  }
  std::map<std::pair<int, WorkClass>, WorkProfile::Part> by_socket;
  for (const auto& [key, work] : by_rank) {
    const int socket = layout.socket_of(key.first);
    WorkProfile::Part& part = by_socket[{socket, work.work_class}];
    part = {socket,
            layout.ranks_on(socket),
            {work.work_class, work.precision, part.total.flops + work.flops, part.total.bytes + work.bytes,
             part.total.working_set + work.working_set},
            std::max(part.most_flops, work.flops),
            std::max(part.most_bytes, work.bytes),
            std::max(part.most_calls, work.calls)};
  }
  std::vector<WorkProfile::Part> parts;
  for (const auto& [key, part] : by_socket) {
    if (part.total.bytes > Bytes()) parts.push_back(part);
  }
  return parts;
}

}  // namespace

WorkProfile profile_of(const Kernel& kernel, const Configuration& run) {
  const Layout layout(run.ranks, run.placement);
  DryRanks ranks(kernel, run.ranks);
  WorkProfile profile{{}, kernel.facts().main_class};
  for (int phase = 0; phase < std::ssize(kernel.facts().phases); ++phase) {
    const long steps = kernel.facts().phases[phase].steps;
    const long most = kernel.facts().phases[phase].is_uniform ? 1 : stretches_per_phase;
    for (const Stretch& stretch : stretches(steps, std::min(steps, most))) {
      ranks.step(phase, stretch.typical);
      profile.stretches.push_back({static_cast<double>(stretch.steps), parts_of(ranks.stated(), layout)});
    }
  }
  return profile;
}

}  // namespace joulecast
