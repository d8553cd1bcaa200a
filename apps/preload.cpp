// libjoulecast-preload: the system loads a user's executable with its libraries as ever, and this takes over just
// before the executable's constructors and main function would run.
#include "apps/simulated_program.hpp"

// NOLINTNEXTLINE(*-identifier*): glibc's name
extern "C" int __libc_start_main(void* main, int argc, char** argv) { joulecast_executable_main(main, argc, argv); }
