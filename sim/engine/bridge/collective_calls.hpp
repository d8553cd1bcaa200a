// The blocking and the non-blocking form of a collective operation.
#pragma once

#include "sim/engine/bridge/participation.hpp"

namespace joulecast::bridge {

/// Its messages go on whatever the rank does meanwhile.
MPI_Request open_collective(Participation part);

template <auto operation>
struct Collective;

template <class... Parameters, Participation (*operation)(Parameters...)>
struct Collective<operation> {
  static int run(Parameters... arguments) {
    Participation part = operation(arguments...);
    part.exchange();
    part.finish();
    return MPI_SUCCESS;
  }

  static int start(Parameters... arguments, MPI_Request* request) {
    *request = open_collective(operation(arguments...));
    return MPI_SUCCESS;
  }
};

}  // namespace joulecast::bridge
