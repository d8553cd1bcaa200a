// Puts ranks where the model has them: consecutive ranks fill a node's first socket, then its second, then the next
// node.
#pragma once

#include "sim/model/layout.hpp"

namespace joulecast {

/// Collective over MPI_COMM_WORLD. Gives each rank a core of its own, among those that the launcher gave to the ranks
/// of its node, and returns the placement. An empty one asks to fill the sockets in turn. Throws InputError on all
/// ranks.
Placement pin_ranks(Placement placement);

}  // namespace joulecast
