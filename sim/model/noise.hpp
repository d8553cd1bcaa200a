// System noise. On a node with a spare core, the system's own tasks run there. On a full node they interrupt a rank,
// and since the ranks wait for each other, the whole job stalls:
//
//   time = quiet time * (1 + noise.share * exposed^noise.growth)
//
// A full node is exposed for the share of the run that its cores need for their own work. For the rest they wait, for
// messages or for the socket's memory, and can catch up. The growth is 1 if stalls on different nodes never overlap,
// and 0 if they always do.
//
// Example: 1 % and 0.5 slow a compute-bound job on 9 full nodes by 3 %.
#pragma once

#include <span>

#include "sim/model/layout.hpp"
#include "sim/model/platform.hpp"

namespace joulecast {

/// `utilisation` is that share, by socket.
double exposed_nodes(const Platform& platform, const Layout& layout, std::span<const double> utilisation);

/// The factor on the quiet time.
double noise_stretch(const Platform& platform, double exposed);

}  // namespace joulecast
