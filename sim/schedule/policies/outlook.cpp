#include "sim/schedule/policies/outlook.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace joulecast {

bool Outlook::refresh() {
  if (machine_.now() < valid_until()) return spread_ > 0;
  prices_.clear();
  spread_ = 0;
  slots_ = brief_.forecast.slots(brief_.start, machine_.now());
  if (std::isnan(slots_.front().value)) return false;
  double cheapest = dearest_ = slots_.front().value;
  for (const Slot& slot : slots_) {
    cheapest = std::fmin(cheapest, sunny_nodes(slot) > 0 ? std::fmin(slot.value, 0) : slot.value);
    dearest_ = std::fmax(dearest_, slot.value);
  }
  if (dearest_ - cheapest <= 1e-3 * std::abs(dearest_)) return false;
  spread_ = dearest_ - cheapest;
  for (Slot& slot : slots_) {
    if (std::isnan(slot.value)) slot = {slot.begin, slot.end, dearest_, {}};
  }
  return true;
}

double Outlook::sunny_nodes(const Slot& slot) const {
  const Cluster& cluster = machine_.cluster();
  const Watts extra = experience_.extra_power(cluster.idle_power) + cluster.idle_power - cluster.least_rest();
  const Watts surplus = slot.sun - cluster.nodes * cluster.least_rest();
  return surplus > Watts() && extra > Watts() ? surplus / extra : 0;
}

double Outlook::waiting_cost(const Slot& slot) const {
  return temper_.impatience * spread_ * ((slot.begin - slots_.front().begin) / day);
}

void Outlook::add_expected_work(std::vector<Bid>& bids) const {
  constexpr Seconds step = 3 * hour;
  // Longer than a typical job, because jobs seldom leave each other the nodes that they could use.
  const Seconds run = std::max(1.5 * experience_.typical_run(), hour);
  for (Seconds time = machine_.now() + step / 2; time < slots_.back().end; time += step) {
    const double work = experience_.load_at(time, machine_.now()) * step.value;
    bids.push_back({time, time + run + temper_.usable_delay * brief_.max_delay, work / run.value, work});
  }
}

void Outlook::update(std::vector<Bid> bids) {
  const std::span<const Slot> ahead = std::span(slots_).subspan(1);
  const Seconds end = ahead.back().end;
  add_expected_work(bids);
  total_work_ = 0;
  for (Bid& bid : bids) {
    // Of work that may be done beyond the horizon, a fair part is.
    if (bid.to > end) bid.node_seconds *= (end - bid.from) / (bid.to - bid.from);
    bid.to = std::min(bid.to, end);
    bid.from = std::min(bid.to, std::max(bid.from, ahead.front().begin));
    bid.node_seconds = std::min(bid.node_seconds, bid.width * (bid.to - bid.from).value);
    total_work_ += bid.node_seconds;
  }
  std::erase_if(bids, [](const Bid& bid) { return bid.node_seconds <= 0; });

  const Cluster& cluster = machine_.cluster();
  const Watts claim = std::max(experience_.extra_power(cluster.idle_power), Watts(1e-9));
  const double nodes = temper_.packing * std::min<double>(cluster.nodes, cluster.headroom() / claim);
  std::vector<Seconds> edges;
  std::vector<Offer> offers;
  for (int index = 0; const Slot& slot : ahead) {
    const double sunny = slot.value > 0 ? std::min(nodes, sunny_nodes(slot)) : 0;
    if (sunny > 0) offers.push_back({index, sunny, waiting_cost(slot)});
    if (sunny < nodes) offers.push_back({index, nodes - sunny, slot.value + waiting_cost(slot)});
    edges.push_back(slot.begin);
    ++index;
  }
  edges.push_back(end);
  market_.clear(edges, std::move(offers), bids);

  prices_.clear();
  sums_.assign(1, {0, 0});
  for (const Slot& slot : ahead) {
    const double price = prices_.emplace_back(
        std::min(market_.slot_prices()[prices_.size()], dearest_ + (0.1 + 2 * temper_.impatience) * spread_));
    const double cost = slot.value * (1 - std::min(1.0, sunny_nodes(slot) / cluster.nodes)) + waiting_cost(slot);
    const double length = (slot.end - slot.begin).value;
    sums_.emplace_back(sums_.back().first + price * length, sums_.back().second + cost * length);
  }
  by_price_.resize(prices_.size());
  std::ranges::iota(by_price_, 0);
  std::ranges::sort(by_price_, {}, [&](int slot) { return prices_[slot]; });
}

double Outlook::cost_now(int busy, int nodes) const {
  return slots_.front().value * (1 - std::clamp((sunny_nodes(slots_.front()) - busy) / nodes, 0.0, 1.0));
}

double Outlook::price_if_put_off(Seconds work, Seconds deadline) const {
  if (deadline > slots_.back().end) work = work * ((slots_.back().end - machine_.now()) / (deadline - machine_.now()));
  for (const int index : by_price_) {
    const Slot& slot = slots_[index + 1];
    if (slot.begin >= deadline) continue;
    work -= std::min(deadline, slot.end) - slot.begin;
    if (work <= Seconds(1e-3)) return prices_[index];
  }
  return never.value;
}

double Outlook::integral(Seconds time, double weight_of_price) const {
  const auto sum = [&](std::size_t slot) { return std::lerp(sums_[slot].second, sums_[slot].first, weight_of_price); };
  const std::span<const Slot> ahead = std::span(slots_).subspan(1);
  const auto slot = std::ranges::upper_bound(ahead, time, {}, &Slot::end);
  // Beyond the horizon, the mean holds.
  if (slot == ahead.end())
    return sum(ahead.size()) * ((time - ahead.front().begin) / (ahead.back().end - ahead.front().begin));
  const std::size_t index = slot - ahead.begin();
  return sum(index) +
         (sum(index + 1) - sum(index)) * (std::max(time - slot->begin, Seconds()) / (slot->end - slot->begin));
}

}  // namespace joulecast
