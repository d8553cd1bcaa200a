#pragma once

#include <fmt/core.h>
#include <mpi.h>

#include <cstdio>
#include <exception>

#include "apps/exit_status.hpp"

namespace joulecast {

/// The main function of a program on real MPI. A failure of one rank ends them all.
inline int native_main(int argc, char** argv, int (*run)(int argc, const char* const* argv, int rank, int ranks)) {
  // The monitor's thread makes no MPI calls.
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  int status = exit_failed;
  try {
    status = run(argc, argv, rank, ranks);
  } catch (const std::exception& error) {
    fmt::print(stderr, "joulecast: {}\n", error.what());
    MPI_Abort(MPI_COMM_WORLD, status);
  }
  MPI_Finalize();
  return status;
}

}  // namespace joulecast
