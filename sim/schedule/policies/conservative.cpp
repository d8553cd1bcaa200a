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
  void end(int /*job*/, Seconds /*run*/) override { is_stale_ = true; }

  Seconds decide() override {
    const Seconds now = machine_.now();
    const bool has_overrun = !machine_.running().empty() && machine_.running().back().expected_end <= now;
    const bool is_passed = std::ranges::any_of(planned_, [&](const Planned& each) { return each.first <= now; });
    if (std::exchange(is_stale_, false) || has_overrun || is_passed) {
      // In the order of their old starts, no job can lose its place.
      std::ranges::sort(planned_);
      free_.reset(machine_);
      for (const Planned& each : std::exchange(planned_, {})) plan(each.second);
    }
    while (next_ < arrived_ && planned_.size() < most_reservations) plan(next_++);
    return never;
  }

 private:
  using Planned = std::pair<Seconds, int>;

  void plan(int job) {
    const Seconds start = free_.earliest(machine_.now(), machine_.time_needed(job), machine_.need(job));
    free_.book(start, machine_.time_needed(job), machine_.need(job));
    if (start == machine_.now() && machine_.free().holds(machine_.need(job))) {
      machine_.start(job);
    } else {
      planned_.emplace_back(start, job);
    }
  }

  Machine& machine_;
  Availability free_;
  std::vector<Planned> planned_;
  int arrived_ = 0;
  int next_ = 0;
  bool is_stale_ = true;
};

}  // namespace

PolicyPointer conservative_policy(Machine& machine, const Brief& /*brief*/) {
  return std::make_unique<Conservative>(machine);
}

}  // namespace joulecast
