// The energy account of a job: every socket of its nodes, from time zero. Energy is booked at the clock in force while
// the time passed, and never re-priced.
#pragma once

#include <vector>

#include "sim/model/governor.hpp"
#include "sim/model/layout.hpp"
#include "sim/model/platform.hpp"
#include "sim/model/power_timeline.hpp"
#include "sim/model/run.hpp"
#include "sim/model/socket_model.hpp"

namespace joulecast {

/// The energy at the plug of so many nodes, whose packages, DRAM and GPUs take `energy` in `time`.
Joules wall_energy(const Platform& platform, Joules energy, Seconds time, int nodes);

/// Of a node whose packages, DRAM and GPUs draw `inside`.
inline Watts at_plug(const Platform& platform, Watts inside) {
  return wall_energy(platform, inside * Seconds(1), Seconds(1), 1) / Seconds(1);
}

inline Watts idle_gpus(const Platform& platform) { return platform.gpu.idle * platform.gpu.per_node; }

/// At the plug.
inline Watts idle_node(const Platform& platform) {
  return at_plug(platform,
                 platform.node.sockets * (platform.power.idle + platform.power.dram_idle) + idle_gpus(platform));
}

class Ledger {
 public:
  /// Keeps references to `platform` and `layout`.
  Ledger(const Platform& platform, const Layout& layout, const Throttle& throttle, WorkClass main_class);

  [[nodiscard]] const OperatingPoint& point(int socket) const { return accounts_[socket].governor.point(); }

  /// When the clocks are next due for review; infinite where no cap can bind.
  [[nodiscard]] Seconds next_review() const { return next_review_; }

  /// Books work that ran at `point` from `from` to `to`, and kept so many ranks from waiting in the mean.
  void book(int socket, const Load& load, const OperatingPoint& point, Seconds from, Seconds to, double ranks = 1);

  /// Books the time up to `now` and lets the governors set the clocks. Book the work done so far first.
  void review(Seconds now);

  /// Notes that all up to `now` was set-up. Book the work done so far first.
  void end_setup(Seconds now);

  /// The bill of a job that would end at `end` but for system noise, during whose stalls all ranks poll. Reading it
  /// changes nothing.
  [[nodiscard]] Bill bill(Seconds end) const;

 private:
  struct Account {
    Governor governor;
    SocketEnergy energy{};
    Joules polling{};  // of the package
    Joules saved{};    // of that, at the low clock
    double cycles = 0;
    Seconds working{};  // summed over its ranks
    Load done{};
    Load done_since_review{};
    Joules package_at_review{};
  };

  void book_time(Seconds now);
  void add_to_timelines(Joules energy, Seconds from, Seconds to);
  /// Of all GPUs between their pieces of work.
  [[nodiscard]] Watts gpu_floor() const;
  void add_gpus(Bill& bill, Seconds end) const;
  void plan_review();
  /// The share of the time up to `end` that the socket's ranks would need for their work if nothing held them up.
  [[nodiscard]] double utilisation(int socket, Seconds end) const;

  const Platform& platform_;
  const Layout& layout_;
  bool drives_gpus_;
  std::vector<Account> accounts_;
  PowerTimeline peaks_;  // fine enough for a RAPL window
  PowerTimeline shape_;  // fine enough for a picture of any run
  PowerTimeline gpu_work_;
  Seconds setup_time_;
  Joules setup_energy_;
  Seconds booked_until_;
  Seconds next_review_;
};

}  // namespace joulecast
