// What the bridge keeps for each rank.
#pragma once

#include <smpi/smpi.h>

#include <map>
#include <set>

#include "sim/engine/bridge/bridge.hpp"

namespace joulecast::bridge {

struct Caller {
  Host* host;
  Dialect dialect = Dialect::smpi;  // of the call that it is in
  MPI_Comm self = MPI_COMM_NULL;    // once it has used it
  std::set<MPI_Comm> returning_errors{};
  /// Several of Open MPI's types are one to SMPI. A user's operation must be told the one that it was called with.
  std::map<MPI_Datatype, Word> spellings{};
};

Caller& caller();

}  // namespace joulecast::bridge
