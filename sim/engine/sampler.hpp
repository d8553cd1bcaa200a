// The `sampled` fidelity: predicts a run from short windows of its steps. docs/architecture.md gives the method.
#pragma once

#include <span>
#include <vector>

#include "kernels/kernel.hpp"
#include "sim/engine/window.hpp"
#include "sim/model/caches.hpp"
#include "sim/model/run.hpp"

namespace joulecast {

/// One prediction for each throttle, which is the same whatever the others are. None where the whole run is cheap to
/// simulate.
std::vector<Prediction> sample(const Kernel& kernel, const Platform& platform, const Layout& layout,
                               std::span<const Throttle> throttles, Caches& caches, const WindowSimulator& simulate);

}  // namespace joulecast
