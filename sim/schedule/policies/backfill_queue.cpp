#include "sim/schedule/policies/backfill_queue.hpp"

#include <algorithm>
#include <bit>
#include <limits>
#include <ranges>

namespace joulecast {
namespace {

Reservation reserve(const Machine& machine, Room need) {
  Room free = machine.free();
  Seconds time = machine.now();
  const auto running = machine.running();
  for (const auto& each : std::ranges::reverse_view(running)) {
    if (each.expected_end > time && free.holds(need)) break;
    time = std::max(time, each.expected_end);
    free = free + each.room;
  }
  return {time, free - need};
}

}  // namespace

// The trees are laid out for all jobs at once, which tells the policy nothing: only those that arrived are in them.
BackfillQueue::BackfillQueue(Machine& machine) : machine_(machine), places_(machine.jobs()), waiting_(machine.jobs()) {
  std::vector<int> index(machine.cluster().nodes + 1, -1);
  for (int job = 0; job < machine.jobs(); ++job) index[machine.request(job).nodes] = 0;
  for (int nodes = 0; nodes < std::ssize(index); ++nodes) {
    if (index[nodes] < 0) continue;
    index[nodes] = static_cast<int>(widths_.size());
    widths_.push_back({nodes});
  }
  for (int job = 0; job < machine.jobs(); ++job) {
    const int width = index[machine.request(job).nodes];
    places_[job] = {width, widths_[width].jobs.size()};
    widths_[width].jobs.push_back(job);
  }
  for (Width& width : widths_) width.tree.resize(2 * std::bit_ceil(width.jobs.size()));
}

void BackfillQueue::set(int job, Least least) {
  const auto [width, leaf] = places_[job];
  std::vector<Least>& tree = widths_[width].tree;
  for (std::size_t at = tree.size() / 2 + leaf; at > 0; at /= 2) {
    if (tree[at].time == least.time && tree[at].power == least.power) break;
    tree[at] = least;
    least = {std::min(least.time, tree[at ^ 1].time), std::min(least.power, tree[at ^ 1].power)};
  }
  const bool was_used = widths_[width].is_used();
  widths_[width].least = tree[1];
  if (was_used == widths_[width].is_used()) return;
  const auto place = std::ranges::lower_bound(used_widths_, width);
  was_used ? used_widths_.erase(place) : used_widths_.insert(place, width);
}

void BackfillQueue::add(int job) {
  Width& width = widths_[places_[job].first];
  width.first = width.is_used() ? std::min(width.first, job) : job;
  set(job, {machine_.time_needed(job), machine_.need(job).power});
  least_claim_ = std::min(least_claim_, machine_.need(job).power / width.nodes);
  waiting_[job] = true;
  if (size_++ == 0 || job < first_) first_ = job;
}

void BackfillQueue::remove(int job) {
  set(job, {});
  if (Width& width = widths_[places_[job].first]; job == width.first && width.is_used()) {
    std::size_t at = 1;
    while (at < width.tree.size() / 2) at = 2 * at + (width.tree[2 * at].time < never ? 0 : 1);
    width.first = width.jobs[at - width.tree.size() / 2];
  }
  waiting_[job] = false;
  --size_;
  if (job == first_) first_ = size_ == 0 ? -1 : after(job);
}

std::vector<int> BackfillQueue::jobs() const {
  std::vector<int> all(size_, first_);
  for (std::size_t i = 1; i < all.size(); ++i) all[i] = after(all[i - 1]);
  return all;
}

void BackfillQueue::start_one(int job, const std::function<void(int)>& start) {
  remove(job);
  start ? start(job) : machine_.start(job);
}

Reservation BackfillQueue::start_jobs(const std::function<void(int)>& start) {
  while (size_ > 0 && machine_.free().holds(machine_.need(first_))) start_one(first_, start);
  if (size_ == 0) return {};
  if (machine_.free().nodes == 0) return {machine_.now(), {}};
  Reservation reservation = reserve(machine_, machine_.need(first_));
  backfill(reservation, start);
  return reservation;
}

void BackfillQueue::backfill(Reservation& reservation, const std::function<void(int)>& start) {
  for (int job = first_that_fits(reservation); job >= 0; job = first_that_fits(reservation)) {
    if (machine_.now() + machine_.time_needed(job) > reservation.time)
      reservation.spare = reservation.spare - machine_.need(job);
    start_one(job, start);
  }
}

/// Depth first, from the left. With a budget, the least time and the least power may be those of two jobs.
int BackfillQueue::first_in(const Width& width, const auto& may_fit) {
  const std::size_t leaves = width.tree.size() / 2;
  for (std::size_t at = 1; at > 0;) {
    if (!may_fit(width.tree[at])) {
      at >>= std::countr_one(at);
      at += at > 0 ? 1 : 0;
    } else if (at < leaves) {
      at *= 2;
    } else {
      return width.jobs[at - leaves];
    }
  }
  return std::numeric_limits<int>::max();
}

int BackfillQueue::first_that_fits(const Reservation& reservation) const {
  const Room free = machine_.free();
  const Seconds now = machine_.now();
  int best = machine_.jobs();
  for (const int index : used_widths_) {
    const Width& width = widths_[index];
    if (!free.holds({width.nodes, width.nodes * least_claim_})) break;
    const auto may_fit = [&](const Least& least) {
      const Room need{width.nodes, least.power};
      return least.time.value < never.value &&
             ((now + least.time).value <= reservation.time.value || reservation.spare.holds(need)) && free.holds(need);
    };
    if (width.first < best && may_fit(width.least)) best = std::min(best, first_in(width, may_fit));
  }
  return best < machine_.jobs() ? best : -1;
}

}  // namespace joulecast
