// A cluster of identical nodes. parameters.cpp gives each field's key, meaning and range.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>

#include "sim/model/units.hpp"
#include "sim/model/work.hpp"

namespace joulecast {

/// How a value is known, from the strongest to the weakest.
enum class Standing : std::uint8_t { measured, published, assumed };

struct Provenance {
  Standing standing = Standing::assumed;
  std::string source;
  std::optional<std::pair<double, double>> interval{};  // of a measured value: 95 %, in SI units
};

/// From the least to the most.
struct CountRange {
  int least = 0;
  int most = 0;

  [[nodiscard]] bool holds(int count) const { return count >= least && count <= most; }
};

/// The kernel runs that a platform was fitted to. A range is from 0 to 0 where there were none.
struct Calibration {
  CountRange ranks;
  CountRange n;            // of dense kernels
  CountRange sides{};      // of sparse ones: the cube root of their unknowns
  CountRange gpu_sides{};  // likewise
};

struct Platform {
  struct Node {
    int sockets = 0;
    Bytes memory;
    double supply_factor = 0;
    Watts rest_power;
  };
  struct Socket {
    int cores = 0;
    Watts tdp;
    Seconds rapl_window;
  };
  struct Clock {
    Hertz min;
    Hertz base;
    Hertz max;
    double power_exponent = 0;
    double bandwidth_exponent = 0;
    int shared_by = 0;
    Seconds switch_time;
    Joules switch_energy;
  };
  struct Memory {
    BytesPerSecond socket_bandwidth;
    BytesPerSecond core_bandwidth;
    Bytes core_cache;
    Bytes shared_cache;
    double miss_exponent = 0;
  };
  struct Arithmetic {
    FlopsPerSecond rate;
    double single_speedup = 0;
    Hertz turbo;
    JoulesPerFlop energy_per_flop;
  };
  struct Sparse {
    FlopsPerSecond rate;
    JoulesPerFlop energy_per_flop;
    double traffic = 0;
    double setup_passes = 0;
  };
  struct Programs {
    double blas_speedup = 0;
    double plain_speedup = 0;
  };
  struct Gpu {
    int per_node = 0;  // without any, the other values mean nothing
    Bytes memory;
    BytesPerSecond bandwidth;
    FlopsPerSecond rate;
    double single_speedup = 0;
    double sparse_traffic = 0;
    double setup_passes = 0;
    Seconds launch_latency;
    Seconds link_latency;
    BytesPerSecond link_bandwidth;
    Watts idle;
    Watts awake;
    JoulesPerFlop energy_per_flop;
    JoulesPerByte energy_per_byte;
    Watts tdp;
  };
  struct Power {
    Watts idle;
    Watts awake;
    Watts core;
    JoulesPerByte package_per_byte;
    Watts dram_idle;
    JoulesPerByte dram_per_byte;
  };
  struct Link {
    Seconds latency;
    BytesPerSecond bandwidth;
  };
  struct Network : Link {
    Seconds bulk_latency;
    Bytes bulk_size;
    int nodes_per_switch = 0;
    double oversubscription = 0;
  };
  struct Noise {
    double share = 0;
    double growth = 0;
  };

  struct Shutdown {
    Watts off_power;
    Seconds halt_time;
    double halt_load = 0;
    Seconds boot_time;
    double boot_load = 0;
  };

  std::string name;
  std::string description;
  int nodes = 0;
  Node node;
  Socket socket;
  Clock clock;
  Memory memory;
  Arithmetic dense;
  Arithmetic streaming;
  Sparse sparse;
  Programs programs;
  Power power;
  Link within_socket;
  Link between_sockets;
  Network network;
  Seconds message_overhead;
  Noise noise;
  Shutdown shutdown;
  Gpu gpu;
  std::optional<Calibration> calibrated;
  std::optional<double> model_error;             // by what share a prediction typically misses
  std::map<std::string, Provenance> provenance;  // by parameter key

  static constexpr double assumed_model_error = 0.05;

  [[nodiscard]] const Arithmetic& arithmetic(WorkClass work_class) const {
    return work_class == WorkClass::dense ? dense : streaming;
  }
};

}  // namespace joulecast
