#pragma once

#include "sim/model/tuning.hpp"

namespace joulecast {

/// The nodes under MPI_COMM_WORLD. Collective; its links are timed if a kernel asks for them.
Site real_site();

}  // namespace joulecast
