// joulecast-kernel-smpi: a kernel under plain smpirun.
#include "apps/simulated_kernel.hpp"

int main(int argc, char** argv) { return joulecast_rank_main(argc, argv); }
