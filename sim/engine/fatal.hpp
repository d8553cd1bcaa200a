#pragma once

#include <fmt/core.h>

#include <cstdio>
#include <cstdlib>
#include <string_view>

namespace joulecast {

/// Ends the whole simulation, for a failure of one rank that cannot be thrown: it may lie under Fortran frames, and the
/// other ranks would wait for it for ever. This is the simulated MPI_Abort.
[[noreturn]] inline void fatal(std::string_view cause, int status = EXIT_FAILURE) {
  std::fflush(nullptr);
  fmt::print(stderr, "joulecast: {}\n", cause);
  std::_Exit(status);
}

}  // namespace joulecast
