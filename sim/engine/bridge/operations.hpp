// The operations of reductions, in SMPI's dialect. Predefined ones are SMPI's.
#pragma once

#include "sim/engine/bridge/caller.hpp"
#include "sim/engine/bridge/datatypes.hpp"

namespace joulecast::bridge {

/// An operation on items of a type. Both may be freed meanwhile.
class Reduction {
 public:
  /// For as many items as `shape` has, of the type that the current call names. Throws Error.
  Reduction(MPI_Op op, Data shape);

  /// On packed items: second = first op second.
  void apply(std::span<const std::byte> first, std::span<std::byte> second) const;

 private:
  void call_function(void* first, void* second) const;

  MPI_Op op_;
  MPI_User_function* function_ = nullptr;
  Data shape_;
  Word type_;  // as the caller named it
};

int create_op(MPI_User_function* function, int commutes, MPI_Op* op);
int op_commutes(MPI_Op op, int* commutes);
int free_op(MPI_Op* op);
int reduce_locally(const void* first, void* second, int count, MPI_Datatype type, MPI_Op op);

}  // namespace joulecast::bridge
