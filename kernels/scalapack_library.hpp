// The system's ScaLAPACK, loaded on first use.
#pragma once

namespace joulecast {

/// As from dlopen. Throws if it cannot be loaded.
void* scalapack_handle();

/// The address of `name` in ScaLAPACK or in a library that it needs. Throws if there is none.
void* scalapack_symbol(const char* name);

}  // namespace joulecast
