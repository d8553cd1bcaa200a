// Energy counters cover whole sockets, so a measurement must know what else ran.
#pragma once

#include "sim/model/units.hpp"

namespace joulecast {

/// The time that all CPUs of this node have been busy since it booted, in steps of 10 ms.
Seconds node_cpu_time();

/// The same for this process, with its threads.
Seconds own_cpu_time();

/// How many cores other programs kept busy during `elapsed`, beyond what the steps of those clocks can explain.
double other_load(Seconds node, Seconds own, Seconds elapsed, int own_processes);

/// The same, over a sleep of this length.
double other_load_while_asleep(Seconds duration);

}  // namespace joulecast
