#include "sim/model/gpu_model.hpp"

#include <algorithm>

namespace joulecast {

Load gpu_load(const Platform::Gpu& gpu, const Work& work) {
  Load load;
  if (work.work_class == WorkClass::transfer) {
    load.gpu_time = gpu.link_latency * work.calls + work.bytes / gpu.link_bandwidth;
    return load;
  }
  const Flops flops = work.flops / (work.precision == Precision::single_precision ? gpu.single_speedup : 1);
  const Bytes bytes = work.bytes * (work.work_class == WorkClass::gpu ? 1 : gpu.sparse_traffic);
  load.gpu_energy = flops * gpu.energy_per_flop + bytes * gpu.energy_per_byte;
  load.gpu_time = std::max(gpu.launch_latency * work.calls + std::max(flops / gpu.rate, bytes / gpu.bandwidth),
                           load.gpu_energy / (gpu.tdp - gpu.awake));
  return work.work_class == WorkClass::gpu_setup ? load * gpu.setup_passes : load;
}

}  // namespace joulecast
