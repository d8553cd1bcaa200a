// Constants and handles, between Open MPI's dialects and SMPI's.
//
// In C, a predefined handle is the address of an object, which the bridge marks. Any other is SMPI's own pointer. In
// Fortran a handle is a number: Open MPI's for a predefined one, and else a position in a list.
#pragma once

#include "sim/engine/bridge/caller.hpp"

namespace joulecast::bridge {

constexpr bool is_handle(Type type) { return type >= Type::comm; }
constexpr bool is_integer(Type type) { return type >= Type::integer && !is_handle(type); }

Word to_smpi(Type type, Word value, Dialect dialect, Caller& by);
Word from_smpi(Type type, Word value, Dialect dialect, const Caller& to);

/// MPI_STATUS_IGNORE or MPI_STATUSES_IGNORE.
bool is_ignored(Word status, Dialect dialect, const Caller& by);

}  // namespace joulecast::bridge
