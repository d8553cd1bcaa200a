// Waiting jobs in the order of their submission, with EASY backfilling: the first gets a reservation, and any other may
// start if, by the requested times, it does not delay that one.
//
// To stay fast with a million jobs waiting, those of each width sit in a tree whose branches know the least time and
// power below them. The first job that fits is then found without a look at those that do not.
#pragma once

#include <boost/dynamic_bitset.hpp>
#include <functional>
#include <vector>

#include "sim/schedule/machine.hpp"

namespace joulecast {

/// When a job can start at the latest, and what it leaves over then.
struct Reservation {
  Seconds time = never;
  Room spare;
};

class BackfillQueue {
 public:
  explicit BackfillQueue(Machine& machine);

  void add(int job);
  void remove(int job);
  [[nodiscard]] int size() const { return size_; }

  [[nodiscard]] std::vector<int> jobs() const;

  /// There must be one.
  [[nodiscard]] int first() const { return first_; }
  [[nodiscard]] int least_nodes() const { return widths_[used_widths_.front()].nodes; }

  /// Starts all jobs that may. Returns the reservation of the first that is left. `start` stands in for the machine's.
  Reservation start_jobs(const std::function<void(int)>& start = {});

  /// Starts the jobs that do not delay another's reservation, and takes what they use from it.
  void backfill(Reservation& reservation, const std::function<void(int)>& start = {});

 private:
  struct Least {
    Seconds time = never;
    Watts power{never.value};
  };

  /// The jobs of one width.
  struct Width {
    int nodes;
    Least least{};  // the root again, to spare most searches a look at the tree
    std::vector<int> jobs{};
    std::vector<Least> tree{};  // the root is at 1, and the leaves fill the second half
    int first = 0;              // of those that wait

    [[nodiscard]] bool is_used() const { return least.time < never; }
  };

  [[nodiscard]] int after(int job) const { return static_cast<int>(waiting_.find_next(job)); }
  void set(int job, Least least);
  void start_one(int job, const std::function<void(int)>& start);
  [[nodiscard]] static int first_in(const Width& width, const auto& may_fit);
  [[nodiscard]] int first_that_fits(const Reservation& reservation) const;

  Machine& machine_;
  std::vector<Width> widths_;                // rising
  std::vector<std::pair<int, int>> places_;  // of each job: its width, and its leaf
  boost::dynamic_bitset<> waiting_;
  std::vector<int> used_widths_;    // those of which a job waits, rising
  Watts least_claim_{never.value};  // of a node of any job so far
  int size_ = 0;
  int first_ = -1;
};

}  // namespace joulecast
