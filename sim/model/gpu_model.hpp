// Time and power of a GPU that one rank drives.
//
//   time     = calls * launch_latency + max(flops / rate, bytes / bandwidth)
//   transfer = link_latency + bytes / link_bandwidth
//   power    = idle                                                             no rank drives it
//            = awake + energy_per_flop * flop/s + energy_per_byte * byte/s
//
// A sparse product moves sparse_traffic times its stated bytes. Work that would draw more than the cap takes as much
// longer as brings it down to the cap.
//
// Example: 9 GB at 900 GB/s and 100 pJ a byte take 10 ms, at 90 W above an awake 50 W. Under a cap of 110 W they take
// 15 ms.
//
// Limits: a GPU has no cache, and a cap lowers no voltage, so it never saves energy.
#pragma once

#include "sim/model/platform.hpp"
#include "sim/model/socket_model.hpp"

namespace joulecast {

/// `work` must be of one of a GPU's classes.
Load gpu_load(const Platform::Gpu& gpu, const Work& work);

/// Of so many GPUs between their pieces of work, of which some are driven.
inline Watts gpu_floor(const Platform::Gpu& gpu, int all, int driven) {
  return gpu.idle * (all - driven) + gpu.awake * driven;
}

}  // namespace joulecast
