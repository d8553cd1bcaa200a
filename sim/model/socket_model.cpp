#include "sim/model/socket_model.hpp"

#include <algorithm>
#include <cmath>

#include "sim/model/gpu_model.hpp"

namespace joulecast {

OperatingPoint operating_point(const Platform& platform, Hertz clock) {
  const double duty = std::min(1.0, clock / platform.clock.min);
  const double ratio = std::max(clock, platform.clock.min) / platform.clock.base;
  const double scaling = std::pow(ratio, platform.clock.power_exponent);
  return {.clock = clock,
          .speed = duty * ratio,
          .bandwidth = ratio < 1 ? duty * std::pow(ratio, platform.clock.bandwidth_exponent) : duty,
          .core_power = duty * scaling,
          .flop_energy = scaling};
}

Load load_of(const Platform& platform, const Work& work, double miss_ratio) {
  if (is_on_gpu(work.work_class)) return gpu_load(platform.gpu, work);
  if (work.work_class == WorkClass::sparse || work.work_class == WorkClass::setup) {
    const Platform::Sparse& sparse = platform.sparse;
    // Set-up waits for its branches, so its passes take time and little else.
    const double passes = work.work_class == WorkClass::setup ? sparse.setup_passes : 1;
    return {work.flops / sparse.rate * passes, work.flops * sparse.energy_per_flop,
            work.bytes * miss_ratio * sparse.traffic};
  }
  const auto& arithmetic = platform.arithmetic(work.work_class);
  const Flops as_double = work.flops / (work.precision == Precision::single_precision ? arithmetic.single_speedup : 1);
  return {as_double / arithmetic.rate, as_double * arithmetic.energy_per_flop, work.bytes * miss_ratio};
}

Seconds time_alone(const Platform& platform, const Load& load, const OperatingPoint& point) {
  return std::max(load.core_time / point.speed, load.dram_bytes / (platform.memory.core_bandwidth * point.bandwidth)) +
         load.gpu_time;
}

Watts polling_power(const Platform& platform, int ranks, const OperatingPoint& point) {
  if (ranks == 0) return platform.power.idle;
  return platform.power.awake + platform.power.core * (ranks * point.core_power);
}

Joules low_clock_saving(const Platform& platform, const Load& load, const OperatingPoint& point) {
  if (load.at_low_clock == Seconds() || point.clock <= platform.clock.min) return {};
  const OperatingPoint low = operating_point(platform, platform.clock.min);
  return platform.power.core * load.at_low_clock * (point.core_power - low.core_power);
}

Joules package_energy(const Platform& platform, const Load& load, const OperatingPoint& point) {
  return load.arithmetic * point.flop_energy + load.dram_bytes * platform.power.package_per_byte +
         platform.clock.switch_energy * load.switches - low_clock_saving(platform, load, point);
}

}  // namespace joulecast
