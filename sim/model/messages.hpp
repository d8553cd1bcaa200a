// The one-way time of a message that has its link to itself, as in a ping-pong:
//
//   time = latency * (1 + (bulk_latency / network latency - 1) * s / (s + bulk_size)) + (s + 16 B) / bandwidth
//
// for s bytes, of which SMPI's envelope is the 16. SimGrid applies the network's growth of latency to every link. In a
// solver, a message takes message_overhead longer.
//
// Example: 1 us, 5 us in bulk from 10 kB, and 10 GB/s give 3 + 1 = 4 us for 10 kB.
#pragma once

#include <string_view>

#include "sim/model/layout.hpp"
#include "sim/model/platform.hpp"
#include "sim/model/tuning.hpp"

namespace joulecast {

/// The platform's section for the link between two ranks that are placed so.
std::string_view link_name(const Placement& placement);

Seconds ping_pong_time(const Platform& platform, const Placement& placement, Bytes size);

/// For large messages. The ranks that send off a node share its link.
Hop slowest_hop(const Platform& platform, const Layout& layout, Ring ring);

}  // namespace joulecast
