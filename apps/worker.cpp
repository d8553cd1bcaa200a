// joulecast-worker: simulates one configuration for "joulecast simulate".
#include "apps/simulated_kernel.hpp"

int main(int argc, char** argv) { return joulecast_worker_main(argc, argv); }

// SMPI reads the thread's CPU clock, a system call, twice in every MPI call, even when told not to use it. These take
// the place of SimGrid's functions in this program, and save a fifth of its time.
extern "C" void xbt_os_threadtimer_start(void* /*timer*/) {}
extern "C" void xbt_os_threadtimer_stop(void* /*timer*/) {}
