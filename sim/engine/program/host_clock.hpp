// Timing a program's own computation on the computer that simulates it.
#pragma once

#include "sim/model/units.hpp"

namespace joulecast {

/// The processor time of this process, from some start, read mostly without a system call. Time that other processes
/// take is left out, and that of further threads is added, for a rank is one core.
Seconds host_time();

/// What two readings of it differ by with nothing in between.
Seconds reading_time();

/// This core's rate in the plain loop of a calibration. Takes 40 ms.
FlopsPerSecond host_rate();

}  // namespace joulecast
