// The work of one step on every rank, found by running the step without its messages. That costs a hundredth of
// simulating it, and gives all of its energy but polling, and the part of its time that is not messages.
#pragma once

#include <array>
#include <vector>

#include "kernels/kernel.hpp"
#include "sim/engine/dry_ranks.hpp"
#include "sim/model/caches.hpp"
#include "sim/model/layout.hpp"
#include "sim/model/socket_model.hpp"

namespace joulecast {

class StepLoad {
 public:
  /// Keeps references to both arguments.
  StepLoad(const Platform& platform, const Layout& layout);

  void add(int rank, WorkClass work_class, const Load& load);

  /// How long the slowest socket works, at the given clock of each, if its ranks all start together.
  [[nodiscard]] Seconds busy_time(const std::vector<OperatingPoint>& points) const;

  /// The time that a socket's ranks work, summed over them, at the clock of the last busy_time().
  [[nodiscard]] Seconds working_time(int socket) const { return sockets_[socket].known.working; }

  /// Of all ranks in a step that takes `step_time`, likewise.
  [[nodiscard]] Seconds waiting_time(Seconds step_time) const;

  /// A socket's load in such a step, with its switches and a share of its waiting at the low clock.
  [[nodiscard]] Load on_socket(int socket, Seconds step_time, double rest_share) const;

  Tally tally;        // of all ranks
  double events = 0;  // what simulating the step costs, counted in messages

 private:
  struct Timing {
    Hertz clock;
    Seconds busy;
    Seconds working;
  };

  struct Socket {
    Load total;
    mutable Timing known;
  };

  [[nodiscard]] Timing timing(int socket, const OperatingPoint& point) const;

  const Platform* platform_;
  const Layout* layout_;
  std::vector<std::array<Load, 2>> ranks_;  // streaming work comes second, after all other
  std::vector<Socket> sockets_;
};

/// Prices the steps of DryRanks on a platform.
class DryRun {
 public:
  /// Keeps references to all arguments. A step leaves `caches` as simulating it would.
  DryRun(const Kernel& kernel, const Platform& platform, const Layout& layout, Caches& caches);

  /// With `stand_in`, of Steps::warm_up().
  StepLoad step(int phase, long index, bool stand_in = false);

 private:
  const Platform& platform_;
  const Layout& layout_;
  Caches& caches_;
  DryRanks ranks_;
};

}  // namespace joulecast
