#pragma once

#include "sim/model/site.hpp"

namespace joulecast {

/// Adds the nodes under MPI_COMM_WORLD. Collective; its links are timed if a kernel asks for them.
Site real_site(Site site);

}  // namespace joulecast
