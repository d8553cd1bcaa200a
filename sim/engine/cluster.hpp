// The simulated nodes of a job: where work becomes time on SimGrid's clock and energy in the ledger.
#pragma once

#include <simgrid/forward.h>
#include <optional>
#include <vector>

#include "sim/model/caches.hpp"
#include "sim/model/layout.hpp"
#include "sim/model/ledger.hpp"
#include "sim/model/platform.hpp"
#include "sim/model/run.hpp"
#include "sim/model/socket_model.hpp"

namespace joulecast {

Seconds simulated_now();

class Cluster {
 public:
  /// SimGrid must have loaded platform_xml() for this platform and placement.
  Cluster(Platform platform, const Placement& placement, int ranks);
  Cluster(const Cluster&) = delete;
  Cluster& operator=(const Cluster&) = delete;
  ~Cluster();

  [[nodiscard]] const Platform& platform() const { return platform_; }
  [[nodiscard]] const Layout& layout() const { return layout_; }
  Caches& caches() { return caches_; }

  /// Waits until all ranks have called it, in no simulated time.
  void meet();

  /// From now on the governors set the clocks, and energy is booked.
  void start_billing(const Throttle& throttle, WorkClass main_class);
  /// Notes that all so far was set-up.
  void end_setup();

  /// Ends that, and returns the bill.
  Bill finish_billing();

  /// Sets the clock of each socket for as long as nothing is billed.
  void fix_clocks(std::vector<OperatingPoint> points) { fixed_points_ = std::move(points); }

  /// Blocks the calling rank until its load is done, while it shares the socket's memory with the others.
  void execute(int rank, Load load);

  /// Stalls the calling rank for the switch, which it spends at the high clock.
  void set_clock(int rank, ClockLevel level);

  /// How long the rank has had the low clock so far. It must be asking for the high one.
  [[nodiscard]] Seconds rested(int rank) const { return domains_[domain_of_[rank]].rested; }

 private:
  /// The part of a rank's load that runs at one clock.
  struct Slice {
    Load load;
    OperatingPoint point;
    Seconds booked_until;
    Seconds earliest_end;
  };

  /// Ranks that get the low clock only while all of them ask for it.
  struct Domain {
    int socket;
    int ranks = 0;
    int asking = 0;
    Seconds counted_until{};
    Seconds rested{};
  };

  void count_rest(Domain& domain);
  void take_time(int socket, const Load& load, const OperatingPoint& point, Seconds alone);
  void review_clocks(Ledger& ledger, Seconds now);

  Platform platform_;
  Layout layout_;
  Caches caches_;
  simgrid::s4u::BarrierPtr barrier_;
  std::vector<simgrid::s4u::Host*> memories_;
  std::vector<OperatingPoint> fixed_points_;
  std::optional<Ledger> ledger_;
  Seconds billing_start_;
  std::vector<std::optional<Slice>> running_;  // by rank
  std::vector<Domain> domains_;
  std::vector<int> domain_of_;  // by rank
};

}  // namespace joulecast
