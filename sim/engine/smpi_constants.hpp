// SMPI's handles and constants, for code that is compiled against Open MPI's mpi.h and so cannot include SMPI's.
#pragma once

#include <cstddef>

namespace joulecast::smpi {

// TYPE(Open MPI's object, SMPI's name)
#define JOULECAST_BRIDGED_TYPES(TYPE) \
  TYPE(byte, MPI_BYTE)                \
  TYPE(packed, MPI_PACKED)            \
  TYPE(double, MPI_DOUBLE)            \
  TYPE(float, MPI_FLOAT)              \
  TYPE(int, MPI_INT)                  \
  TYPE(unsigned_short, MPI_UNSIGNED_SHORT)

#define JOULECAST_BRIDGED_OPS(OP) \
  OP(sum, MPI_SUM)                \
  OP(max, MPI_MAX)

struct Constants {
#define JOULECAST_TYPE_FIELD(object, name) void* type_##object;
#define JOULECAST_OP_FIELD(object, name) void* op_##object;
  JOULECAST_BRIDGED_TYPES(JOULECAST_TYPE_FIELD)
  JOULECAST_BRIDGED_OPS(JOULECAST_OP_FIELD)
  void* bottom;
  int any_source;
  int tag_upper_bound;
};

extern const Constants constants;

void* world();

struct Status {
  int source;
  int tag;
  int error;
  int count;
  int cancelled;
};

/// Virtual memory whose pages all share a few real ones.
void* folded_allocation(std::size_t size);

/// Declares SMPI's options; before the engine is created.
void declare_options();

/// Starts SMPI for a job called `instance`; after the platform is loaded.
void start(const char* instance, int ranks);

}  // namespace joulecast::smpi
