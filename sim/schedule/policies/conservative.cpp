// Conservative backfilling: each job gets the earliest reservation that delays no other, and moves up when a job ends
// early. Only the first few hundred waiting jobs are looked at, as in Slurm, so that a long queue stays affordable.
#include <algorithm>
#include <utility>

#include "sim/schedule/policies/availability.hpp"
#include "sim/schedule/policies/policies.hpp"

namespace joulecast {
namespace {

constexpr std::size_t most_reservations = 500;

class Conservative : public Policy {
 public:
  explicit Conservative(Machine& machine) : machine_(machine) {}

  void arrive(int job) override { arrived_ = job + 1; }

  Seconds decide() override {
    for (bool has_started = true; has_started;) {
      while (next_ < arrived_ && waiting_.size() < most_reservations) waiting_.emplace_back(never, next_++);
      has_started = plan() && next_ < arrived_;
    }
    return never;
  }

 private:
  /// Books the jobs again in the order of their old starts, by which none can lose its place. Those after the last that
  /// could start now keep their old ones. Returns whether any has started.
  bool plan() {
    const auto fits = [&](const auto& each) { return machine_.free().holds(machine_.need(each.second)); };
    if (std::ranges::none_of(waiting_, fits)) return false;
    const Seconds now = machine_.now();
    free_.reset(machine_);
    const auto could_start = [&](int job) { return free_.is_free(now, machine_.time_needed(job), machine_.need(job)); };
    auto end = waiting_.end();
    for (auto each = waiting_.begin(); each < end; ++each) {
      while (end > each && !could_start(end[-1].second)) --end;
      if (end == each) break;
      auto& [start, job] = *each;
      start = free_.earliest(now, machine_.time_needed(job), machine_.need(job));
      free_.book(start, machine_.time_needed(job), machine_.need(job));
      if (start == now && fits(*each)) machine_.start(std::exchange(job, -1));
    }
    std::stable_sort(waiting_.begin(), end, [](const auto& a, const auto& b) { return a.first < b.first; });
    std::ranges::inplace_merge(waiting_, end, [](const auto& a, const auto& b) { return a.first < b.first; });
    return std::erase_if(waiting_, [](const auto& each) { return each.second < 0; }) > 0;
  }

  Machine& machine_;
  Availability free_;
  std::vector<std::pair<Seconds, int>> waiting_;  // by their start, which is `never` until they have been booked
  int arrived_ = 0;
  int next_ = 0;
};

}  // namespace

PolicyPointer conservative_policy(Machine& machine, const Brief& /*brief*/) {
  return std::make_unique<Conservative>(machine);
}

}  // namespace joulecast
