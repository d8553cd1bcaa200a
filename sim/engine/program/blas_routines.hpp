// The work of a call to the BLAS or the CBLAS, in any of the four precisions.
#pragma once

#include <functional>
#include <optional>
#include <string_view>

#include "sim/engine/program/gate.hpp"
#include "sim/model/work.hpp"

namespace joulecast {

struct BlasRoutine {
  int level;
  Returns returns;
  std::function<Work(const GateCall&)> work;
};

/// By its symbol, such as dgemm_ or cblas_izamax.
std::optional<BlasRoutine> find_blas_routine(std::string_view symbol);

}  // namespace joulecast
