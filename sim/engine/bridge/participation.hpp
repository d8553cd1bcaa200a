// One rank's part in a collective operation.
//
// All ranks live in one process, so the data need not follow the messages. A rank leaves its own at a meeting as it
// starts, SimGrid times its pattern with empty messages, and it then takes what it is due. SMPI's own operations give
// wrong results for some sizes, in place, and with operations that do not commute; its non-blocking ones are flat
// loops.
#pragma once

#include <simgrid/forward.h>

#include <functional>
#include <map>
#include <memory>
#include <tuple>
#include <vector>

#include "sim/engine/bridge/datatypes.hpp"
#include "sim/engine/bridge/patterns.hpp"

namespace joulecast::bridge {

struct Meeting {
  struct Contribution {
    std::vector<std::byte> bytes;
    std::vector<std::size_t> starts{0};  // of its parts, and the end
  };

  /// A contribution of one part has that for all.
  [[nodiscard]] std::span<const std::byte> part(int from, int to) const;

  const char* operation;
  int root;
  int arrived = 0;
  std::map<int, Contribution> contributions{};  // by rank
  int reduced = 0;                              // so many have become the reduction of those up to them
  std::map<std::tuple<int, int, int>, simgrid::s4u::Mailbox*> half_open{};  // by phase, sender and receiver
};

class Participation {
 public:
  /// Joins the rank's next operation on `comm`. Throws Error.
  Participation(const char* operation, MPI_Comm comm, int root = 0);

  [[nodiscard]] int rank() const { return rank_; }
  [[nodiscard]] int ranks() const { return ranks_; }
  Pattern& pattern() { return pattern_; }

  /// Adds a part to its contribution.
  void give(const Data& data);
  /// What it does with the others' once its messages have ended.
  void then(std::function<void(Meeting&)> take) { take_ = std::move(take); }

  /// Blocks the calling actor for the time of the messages.
  void exchange();
  /// The rank itself must call this.
  void finish() { take_(*meeting_); }

 private:
  int rank_;
  int ranks_;
  Pattern pattern_;
  bool waits_for_sends_;
  std::shared_ptr<Meeting> meeting_;
  std::function<void(Meeting&)> take_ = [](Meeting& /*meeting*/) {};
};

}  // namespace joulecast::bridge
