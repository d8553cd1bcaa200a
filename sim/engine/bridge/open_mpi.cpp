#include <mpi.h>

#include <array>

#include "sim/engine/bridge/constants.hpp"

namespace joulecast::bridge {

static_assert(sizeof(OpenMpiStatus) == sizeof(MPI_Status) &&
              offsetof(OpenMpiStatus, error) == offsetof(MPI_Status, MPI_ERROR) &&
              offsetof(OpenMpiStatus, bytes) == offsetof(MPI_Status, _ucount));

std::span<const Constant> open_mpi_constants() {
  static const std::array all = {JOULECAST_MPI_CONSTANTS(JOULECAST_MPI_CONSTANT)};
  return all;
}

}  // namespace joulecast::bridge
