// What the bridge keeps for each rank, and how its functions fail.
#pragma once

#include <smpi/smpi.h>

#include <map>
#include <optional>
#include <vector>

#include "sim/engine/bridge/bridge.hpp"

namespace joulecast::bridge {

struct Axis {
  int size;
  bool is_periodic;
};

/// What SMPI's communicator does not hold.
struct Communicator {
  long collectives = 0;  // that the rank has started
  bool returns_errors = false;
  std::optional<std::vector<Axis>> axes;
  std::map<int, void*> attributes;
};

struct Caller {
  Host* host;
  MPI_Comm self = MPI_COMM_NULL;  // once it has used it
  std::map<MPI_Comm, Communicator> communicators{};
  // Of the call that it is in:
  Dialect dialect = Dialect::smpi;
  /// Several of Open MPI's types are one to SMPI. A user's operation must be told the very one that it was called with.
  Word reduced_type = 0;
};

Caller& caller();

/// An implementation may throw its error code instead of returning it.
struct Error {
  int code;
};

inline void require(bool condition, int code) {
  if (!condition) throw Error{code};
}

inline void check(int code) { require(code == MPI_SUCCESS, code); }

inline int rank_in(MPI_Comm comm) {
  int rank = 0;
  check(PMPI_Comm_rank(comm, &rank));
  return rank;
}

inline int size_of(MPI_Comm comm) {
  int size = 0;
  check(PMPI_Comm_size(comm, &size));
  return size;
}

}  // namespace joulecast::bridge
