// The entries for our kernels into libjoulecast-smpi, which holds the engine and the kernels. The state that ranks
// share lives in that library, because smpirun gives each rank its own copy of the program itself.
#pragma once

/// The main function of one simulated rank.
extern "C" int joulecast_rank_main(int argc, char** argv);

/// The main function of a worker: RANKS KERNEL_ARGUMENT..., with the platform's XML as standard input.
/// With the one argument "profile" it reads configurations instead, and prints a line for each: its work profile, or
/// why it cannot run.
extern "C" int joulecast_worker_main(int argc, char** argv);
