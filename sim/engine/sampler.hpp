// The `sampled` fidelity: predicts a run from short windows of its steps. docs/architecture.md gives the method.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "kernels/kernel.hpp"
#include "sim/model/caches.hpp"
#include "sim/model/run.hpp"
#include "sim/model/socket_model.hpp"

namespace joulecast {

/// Consecutive steps that all ranks start together, at fixed clocks.
struct Window {
  int phase;
  long first;
  long steps;
  long stand_ins;  // so many of the first steps are Steps::warm_up()
  std::vector<OperatingPoint> points;  // by socket
};

/// Simulates a window. Returns, for each step, the time from the start until the last rank has finished it.
using WindowSimulator = std::function<std::vector<Seconds>(const Window&)>;

/// None where simulating the whole run costs no more than sampling it.
std::optional<Prediction> sample(const Kernel& kernel, const Platform& platform, const Layout& layout,
                                 const Throttle& throttle, Caches& caches, const WindowSimulator& simulate);

}  // namespace joulecast
