#pragma once

#include "kernels/kernel.hpp"
#include "sim/model/run.hpp"
#include "sim/model/work_profile.hpp"

namespace joulecast {

WorkProfile profile_of(const Kernel& kernel, const Configuration& run);

}  // namespace joulecast
