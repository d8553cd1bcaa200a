// NVIDIA's management library, loaded at run time, so that a build needs no part of CUDA.
#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "calib/meters/meter.hpp"

namespace joulecast {

/// GPUs are numbered as nvidia-smi does. Everything here throws MeterError.
class Nvml {
 public:
  /// Null where the library is not installed, or JOULECAST_GPU_METER is "none".
  static std::unique_ptr<Nvml> open();

  Nvml(const Nvml&) = delete;
  Nvml& operator=(const Nvml&) = delete;
  ~Nvml();

  [[nodiscard]] int count() const;
  [[nodiscard]] int index_on_bus(const std::string& bus_id) const;
  [[nodiscard]] std::string name(int gpu) const;
  [[nodiscard]] Watts power_limit(int gpu) const;
  /// The share of the last second or so in which it ran any kernel.
  [[nodiscard]] double utilisation(int gpu) const;
  /// Since the driver was loaded. It moves in steps, of up to 0.1 s.
  [[nodiscard]] std::uint64_t millijoules(int gpu) const;

 private:
  explicit Nvml(void* library);

  template <class... Arguments>
  void call(const char* function, Arguments... arguments) const;
  [[nodiscard]] void* handle(int gpu) const;

  void* library_;
};

/// A meter with one package channel for each GPU, whose socket is the GPU's number. Null where there are none.
std::unique_ptr<Meter> open_gpu_meter();

}  // namespace joulecast
