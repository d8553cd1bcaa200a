// What differs between Open MPI's mpi.h and SMPI's. No file can include both, so each list is expanded once with
// either.
#pragma once

#include <cstddef>
#include <span>

#include "sim/engine/bridge/bridge.hpp"

namespace joulecast::bridge {

// clang-format off
#define JOULECAST_MPI_CONSTANTS(CONSTANT) \
  CONSTANT(buffer, BOTTOM) CONSTANT(buffer, IN_PLACE) \
  CONSTANT(rank, ANY_SOURCE) CONSTANT(rank, PROC_NULL) CONSTANT(rank, UNDEFINED) \
  CONSTANT(tag, ANY_TAG) CONSTANT(number, UNDEFINED) CONSTANT(index, UNDEFINED) \
  CONSTANT(order, ORDER_C) CONSTANT(order, ORDER_FORTRAN) \
  CONSTANT(comparison, IDENT) CONSTANT(comparison, CONGRUENT) CONSTANT(comparison, SIMILAR) \
  CONSTANT(comparison, UNEQUAL) \
  CONSTANT(topology, CART) CONSTANT(topology, UNDEFINED) \
  CONSTANT(split_type, COMM_TYPE_SHARED) CONSTANT(split_type, UNDEFINED) \
  CONSTANT(type_class, TYPECLASS_INTEGER) CONSTANT(type_class, TYPECLASS_REAL) \
  CONSTANT(type_class, TYPECLASS_COMPLEX) \
  CONSTANT(key, TAG_UB) CONSTANT(key, WTIME_IS_GLOBAL) CONSTANT(key, KEYVAL_INVALID) \
  CONSTANT(key, APPNUM) CONSTANT(key, UNIVERSE_SIZE) \
  CONSTANT(error, ERR_BUFFER) CONSTANT(error, ERR_COUNT) CONSTANT(error, ERR_TYPE) CONSTANT(error, ERR_TAG) \
  CONSTANT(error, ERR_COMM) CONSTANT(error, ERR_RANK) CONSTANT(error, ERR_REQUEST) CONSTANT(error, ERR_ROOT) \
  CONSTANT(error, ERR_GROUP) CONSTANT(error, ERR_OP) CONSTANT(error, ERR_TOPOLOGY) CONSTANT(error, ERR_DIMS) \
  CONSTANT(error, ERR_ARG) CONSTANT(error, ERR_TRUNCATE) CONSTANT(error, ERR_OTHER) CONSTANT(error, ERR_INTERN) \
  CONSTANT(error, ERR_IN_STATUS) CONSTANT(error, ERR_KEYVAL) CONSTANT(error, ERR_INFO)
// clang-format on

struct Constant {
  Type type;
  long value;
};

#define JOULECAST_MPI_CONSTANT(type, name) Constant{Type::type, static_cast<long>(word_of(MPI_##name))},

std::span<const Constant> open_mpi_constants();

/// Open MPI's MPI_Status, in C and in Fortran. Fortran aligns it as an integer.
struct [[gnu::packed]] OpenMpiStatus {
  int source;
  int tag;
  int error;
  int cancelled;
  std::size_t bytes;
};

}  // namespace joulecast::bridge
