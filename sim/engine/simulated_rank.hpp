// The machine under one simulated rank.
#pragma once

#include <cstddef>
#include <optional>

#include "kernels/seam.hpp"
#include "sim/engine/cluster.hpp"
#include "sim/engine/image.hpp"

namespace joulecast {

/// The terms on which a solve is billed, and where the bill goes.
struct Billing {
  Throttle throttle;
  WorkClass main_class;
  Bill bill;
};

class SimulatedRank : public Machine {
 public:
  /// Becomes the calling actor's machine. All ranks share `cluster` and `billing`.
  SimulatedRank(Cluster& cluster, Billing& billing, int rank, bool computes);

  /// The calling actor's; null while it has none.
  static SimulatedRank* current();

  /// Lets the time of the work stated so far pass. Small pieces are gathered until another rank could tell.
  void catch_up() {
    if (pending_.gpu_time + pending_.core_time + pending_.dram_bytes / cluster_.platform().memory.core_bandwidth >
        Seconds(2e-8))
      flush();
  }
  void flush();

  /// Simulates a few turns only. Nothing but a sampled window calls this.
  void repeat(int count, bool leads, const std::function<void(int)>& turn) override;

  [[nodiscard]] bool is_simulated() const override { return true; }
  void start_solve() override;

  Seconds time_setup(const std::function<void()>& set_up) override;
  Seconds finish_solve() override;
  void* scalapack_routine(const char* name) override;
  void* folded_memory(std::size_t size) override;

 private:
  void charge(const Work& work) override;
  void set_clock(ClockLevel level) override;

  Cluster& cluster_;
  Billing& billing_;
  int rank_;
  Load pending_;
  std::optional<Image::Copy> scalapack_;
};

}  // namespace joulecast
