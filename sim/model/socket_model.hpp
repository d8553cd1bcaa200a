// Time and power of one socket at a given clock f.
//
//   time    = max(flops / (rate * f / base), DRAM bytes / (core_bandwidth * b(f)))        for one rank by itself
//   package = idle                                                                        no rank on the socket
//           = awake + s(f) * (core * ranks + e_flop * flop/s) + package_per_byte * byte/s
//   dram    = dram_idle + dram_per_byte * byte/s
//
// with s(f) = (f / base)^power_exponent and b(f) = min(1, (f / base)^bandwidth_exponent). Single precision multiplies
// the rate by single_speedup, and divides e_flop by it. A clock below the lowest one stands for the lowest one during a
// share f / min of the time.
//
// Example: at the base clock, 24 ranks that stream 90 GB/s and 17 Gflop/s, with awake 50 W, core 2 W, 30 pJ a flop and
// 0.1 nJ a byte, draw 50 + 48 + 0.5 + 9 = 107.5 W. While they all wait for a message they draw 98 W.
//
// Sparse products have one rate for both precisions, and count sparse.traffic times their bytes.
//
// A rank that waits at the low clock of DVFS draws s(min) * core, and each switch takes switch_energy.
//
// Limits: all cores of a socket work at one clock; work that is in cache and has no flops, such as a copy, is free.
#pragma once

#include "sim/model/platform.hpp"
#include "sim/model/units.hpp"
#include "sim/model/work.hpp"

namespace joulecast {

/// Work in a form that does not depend on the clock, and that can be added up.
struct Load {
  Seconds core_time;  // of its flops at the base clock
  Joules arithmetic;  // of its flops at the base clock
  Bytes dram_bytes;
  Seconds at_low_clock{};  // of waiting, summed over the ranks
  double switches = 0;
  Seconds gpu_time{};  // for which the rank waits for its GPU
  Joules gpu_energy{};

  Load& operator+=(const Load& other) {
    core_time += other.core_time;
    arithmetic += other.arithmetic;
    dram_bytes += other.dram_bytes;
    at_low_clock += other.at_low_clock;
    switches += other.switches;
    gpu_time += other.gpu_time;
    gpu_energy += other.gpu_energy;
    return *this;
  }
  friend Load operator*(const Load& load, double share) {
    return {load.core_time * share, load.arithmetic * share, load.dram_bytes * share, load.at_low_clock * share,
            load.switches * share,  load.gpu_time * share,   load.gpu_energy * share};
  }
};

/// The factors that a clock puts on the platform's base-clock figures.
struct OperatingPoint {
  Hertz clock;
  double speed = 1;
  double bandwidth = 1;
  double core_power = 1;
  double flop_energy = 1;
};

OperatingPoint operating_point(const Platform& platform, Hertz clock);

/// The load of `work`, of whose bytes the share `miss_ratio` reaches DRAM.
Load load_of(const Platform& platform, const Work& work, double miss_ratio);

/// How long the load takes while no other core moves data.
Seconds time_alone(const Platform& platform, const Load& load, const OperatingPoint& point);

/// Package power while every rank on the socket waits for a message.
Watts polling_power(const Platform& platform, int ranks, const OperatingPoint& point);

/// What the load's waiting at the low clock saves against polling at `point`.
Joules low_clock_saving(const Platform& platform, const Load& load, const OperatingPoint& point);

/// What the load adds to the package's energy, on top of polling; negative if it saves more than that.
Joules package_energy(const Platform& platform, const Load& load, const OperatingPoint& point);

}  // namespace joulecast
