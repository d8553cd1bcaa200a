// The `sampled` fidelity: predicts a run from short windows of its steps. docs/architecture.md gives the method.
#pragma once

#include <optional>

#include "kernels/kernel.hpp"
#include "sim/engine/window.hpp"
#include "sim/model/caches.hpp"
#include "sim/model/run.hpp"

namespace joulecast {

/// None where the whole run is cheap to simulate.
std::optional<Prediction> sample(const Kernel& kernel, const Platform& platform, const Layout& layout,
                                 const Throttle& throttle, Caches& caches, const WindowSimulator& simulate);

}  // namespace joulecast
