#include "sim/schedule/policies/work_market.hpp"

#include <algorithm>
#include <cmath>

namespace joulecast {
namespace {

constexpr double no_price = never.value;

}  // namespace

void WorkMarket::clear(std::span<const Seconds> edges, std::vector<Offer> offers, std::span<const Bid> bids) {
  const int slots = static_cast<int>(edges.size()) - 1;
  left_.resize(bids.size());
  shares_.assign(slots * bids.size(), {0, 0});
  slot_prices_.assign(slots, no_price);
  open_bids_.clear();
  reach_.clear();
  for (int bid = 0; bid < std::ssize(bids); ++bid) {
    const auto& [from, to, width, node_seconds] = bids[bid];
    const int first = std::max(0, static_cast<int>(std::ranges::upper_bound(edges, from) - edges.begin()) - 1);
    int slot = first;
    for (; slot < slots && edges[slot] < to; ++slot) {
      share(slot, bid).unused =
          static_cast<float>(width * (std::min(to, edges[slot + 1]) - std::max(from, edges[slot])).value);
    }
    reach_.emplace_back(first, slot);
    left_[bid] = static_cast<float>(node_seconds);
    open_bids_.push_back(bid);
  }
  std::ranges::sort(offers, {}, &Offer::cost);
  for (const auto& [slot, nodes, cost] : offers) {
    if (slot_prices_[slot] < no_price) continue;
    float room = fill_directly(slot, static_cast<float>(nodes * (edges[slot + 1] - edges[slot]).value));
    while (room > 0) room = fill_by_shifting(slot, room, cost);
  }
}

float WorkMarket::fill_directly(int slot, float room) {
  for (const int bid : open_bids_) {
    Share& part = share(slot, bid);
    const float moved = std::min({room, part.unused, left_[bid]});
    part = {part.used + moved, part.unused - moved};
    left_[bid] -= moved;
    room -= moved;
    if (room <= 0) break;
  }
  return room;
}

/// Searches breadth first for a bid with work left, from slots to the bids that could use more of them, and from those
/// to the slots that they would then free. Returns the room that is left, or 0 once there is no such bid.
float WorkMarket::fill_by_shifting(int slot, float room, double cost) {
  came_by_.assign(slot_prices_.size(), {-1, -1});
  came_by_[slot] = {slot, -1};
  frontier_.assign(1, slot);
  unseen_ = open_bids_;
  for (std::size_t next = 0; next < frontier_.size(); ++next) {
    const int at = frontier_[next];
    std::size_t kept = 0;
    for (const int bid : unseen_) {
      if (share(at, bid).unused <= 0) {
        unseen_[kept++] = bid;
      } else if (left_[bid] > 0) {
        return room - shift(slot, at, bid, room);
      } else {
        for (int other = reach_[bid].first; other < reach_[bid].second; ++other) {
          if (came_by_[other].slot >= 0 || share(other, bid).used <= 0 || slot_prices_[other] < no_price) continue;
          came_by_[other] = {at, bid};
          frontier_.push_back(other);
        }
      }
    }
    unseen_.resize(kept);
  }
  for (const int reached : frontier_) slot_prices_[reached] = cost;
  open_bids_.swap(unseen_);
  return 0;
}

/// Puts work of `bid` into slot `from`, and passes as much along the search's path to `slot`. Returns how much.
float WorkMarket::shift(int slot, int from, int bid, float most) {
  float moved = std::min({most, left_[bid], share(from, bid).unused});
  for (int at = from; at != slot; at = came_by_[at].slot) {
    moved = std::min({moved, share(at, came_by_[at].bid).used, share(came_by_[at].slot, came_by_[at].bid).unused});
  }
  const auto add = [](Share& part, float more) { part = {part.used + more, part.unused - more}; };
  left_[bid] -= moved;
  add(share(from, bid), moved);
  for (int at = from; at != slot; at = came_by_[at].slot) {
    add(share(at, came_by_[at].bid), -moved);
    add(share(came_by_[at].slot, came_by_[at].bid), moved);
  }
  return moved;
}

}  // namespace joulecast
