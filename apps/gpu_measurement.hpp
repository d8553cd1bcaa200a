// The GPUs' part of "joulecast measure".
#pragma once

#include <nlohmann/json.hpp>
#include <optional>
#include <string>

#include "calib/meters/gpu_log.hpp"

namespace joulecast {

class GpuMeasurement {
 public:
  /// Takes the GPUs to be idle from now until start().
  GpuMeasurement() : before_(log_.read()) {}

  [[nodiscard]] bool has_gpus() const { return before_.has_value(); }
  void start() { start_ = log_.read(); }
  void stop() { end_ = log_.read(); }

  /// Fills in what was measured and adds it to the sums that `object` has. Returns the same in words.
  std::string add_to(nlohmann::ordered_json& object) const;

 private:
  GpuLog log_;
  std::optional<Reading> before_;
  std::optional<Reading> start_;
  std::optional<Reading> end_;
};

}  // namespace joulecast
