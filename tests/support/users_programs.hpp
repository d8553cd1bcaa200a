// MPI programs for "joulecast run", built as a user does, and the input of Debian's own.
#pragma once

#include <string>

#include "tests/support/programs.hpp"

namespace joulecast::testing {

/// Builds tests/programs/`source` as `name` in the sandbox. Throws if that fails.
void build_program(const Sandbox& sandbox, const std::string& compiler, const std::string& source,
                   const std::string& name, const std::string& options = "");

/// Writes hpccinf.txt with this order and grid, blocks of 80, and the other settings of Debian's example.
void write_hpcc_input(const Sandbox& sandbox, int n, int rows, int columns);

/// A figure of the summary in hpccoutf.txt.
double hpcc_figure(const Sandbox& sandbox, const std::string& name);

/// Debian's test programs of ScaLAPACK, with their input, as a pattern for the shell.
inline const std::string scalapack_tests = "/usr/lib/*/scalapack/openmpi-tests";

}  // namespace joulecast::testing
