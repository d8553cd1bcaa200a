#include "sim/engine/step_load.hpp"

#include <algorithm>

namespace joulecast {

StepLoad::StepLoad(const Platform& platform, const Layout& layout)
    : platform_(&platform), layout_(&layout), ranks_(layout.ranks()), sockets_(layout.sockets()) {}

void StepLoad::add(int rank, WorkClass work_class, const Load& load) {
  ranks_[rank][work_class == WorkClass::streaming ? 1 : 0] += load;
  sockets_[layout_->socket_of(rank)].total += load;
}

Seconds StepLoad::busy_time(const std::vector<OperatingPoint>& points) const {
  Seconds longest;
  for (int index = 0; index < layout_->sockets(); ++index) {
    const Socket& socket = sockets_[index];
    if (socket.known.clock != points[index].clock) socket.known = timing(index, points[index]);
    longest = std::max(longest, socket.known.busy);
  }
  return longest;
}

Seconds StepLoad::waiting_time(Seconds step_time) const {
  Seconds waiting = step_time * layout_->ranks();
  for (const Socket& socket : sockets_) waiting -= socket.known.working;
  return waiting;
}

Load StepLoad::on_socket(int socket, Seconds step_time, double rest_share) const {
  const double ranks = layout_->ranks_on(socket);
  Load load = sockets_[socket].total;
  load.at_low_clock = std::max(step_time * ranks - working_time(socket), Seconds()) * rest_share;
  load.switches = static_cast<double>(tally.switches) * ranks / layout_->ranks();
  return load;
}

StepLoad::Timing StepLoad::timing(int socket, const OperatingPoint& point) const {
  struct Demand {
    Seconds alone;
    BytesPerSecond bandwidth;
  };
  const BytesPerSecond available = platform_->memory.socket_bandwidth * point.bandwidth;
  const int first = layout_->first_rank_on(socket);
  Timing total{point.clock, {}, {}};
  std::vector<Demand> demands;
  demands.reserve(layout_->ranks_on(socket) + 1);
  for (std::size_t work_class = 0; work_class < 2; ++work_class) {
    demands.assign(1, {});
    for (int rank = first; rank < first + layout_->ranks_on(socket); ++rank) {
      const Load& load = ranks_[rank][work_class];
      const Seconds alone = time_alone(*platform_, load, point);
      if (alone > Seconds()) demands.push_back({alone, load.dram_bytes / alone});
    }
    // Going back from the end: the ranks that are still at work slow each other by what they ask beyond the socket.
    std::ranges::sort(demands, std::greater(), &Demand::alone);
    BytesPerSecond asked;
    for (std::size_t i = 0; i + 1 < demands.size(); ++i) {
      asked += demands[i].bandwidth;
      const Seconds stretch = (demands[i].alone - demands[i + 1].alone) * std::max(1.0, asked / available);
      total.busy += stretch;
      total.working += stretch * static_cast<double>(i + 1);
    }
  }
  return total;
}

DryRun::DryRun(const Kernel& kernel, const Platform& platform, const Layout& layout, Caches& caches)
    : platform_(platform), layout_(layout), caches_(caches), ranks_(kernel, layout.ranks()) {}

StepLoad DryRun::step(int phase, long index, bool stand_in) {
  StepLoad load(platform_, layout_);
  load.tally = ranks_.step(phase, index, stand_in);
  const std::vector<DryRanks::Stated>& stated = ranks_.stated();
  // A piece of work costs SimGrid about half of a message, and asking a rank that has nothing to do a hundredth.
  load.events =
      static_cast<double>(load.tally.messages) + 0.5 * static_cast<double>(stated.size()) + 0.01 * layout_.ranks();
  // The first pass leaves the caches as the step before would have.
  for (const auto& [rank, work] : stated) caches_.touch(rank, work);
  for (const auto& [rank, work] : stated) {
    load.add(rank, work.work_class, load_of(platform_, work, caches_.touch(rank, work)));
  }
  return load;
}

}  // namespace joulecast
