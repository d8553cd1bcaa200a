// Timing a program's own computation on the computer that simulates it.
#pragma once

#include "sim/model/units.hpp"

namespace joulecast {

/// The processor time of this process, from some start, read mostly without a system call. Time that other processes
/// take is left out, and that of further threads is added, for a rank is one core.
Seconds host_time();

/// This core's rate in sparse products within its cache, which a platform has as sparse.rate. Takes 40 ms.
FlopsPerSecond host_rate();

}  // namespace joulecast
