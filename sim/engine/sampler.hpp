// The `sampled` fidelity: predicts a run from short windows of its steps. docs/architecture.md gives the method.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "kernels/kernel.hpp"
#include "sim/engine/window.hpp"
#include "sim/model/caches.hpp"
#include "sim/model/run.hpp"

namespace joulecast {

/// What the sampler asks of SimGrid.
struct Simulators {
  WindowSimulator window;
  std::function<Prediction(const Throttle&)> whole;
};

/// One prediction for each throttle, which is the same whatever the others are. Where the whole run is cheap to
/// simulate, that is done instead, and for the first throttle only.
std::vector<Prediction> sample(const Kernel& kernel, const Platform& platform, const Layout& layout,
                               std::span<const Throttle> throttles, Caches& caches, const Simulators& simulate);

}  // namespace joulecast
