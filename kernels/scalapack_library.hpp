// The system's ScaLAPACK, loaded on first use, and the BLAS wrappers that lead its arithmetic through the seam.
#pragma once

#include <string_view>

namespace joulecast {

/// As from dlopen. Throws if it cannot be loaded.
void* scalapack_handle();

/// The address of `name` in ScaLAPACK or in a library that it needs. Throws if there is none.
void* scalapack_symbol(const char* name);

/// The wrapper that stands in for the BLAS routine `name`, or null. A program that exports the wrappers has ScaLAPACK
/// call them; a private copy of the library is bound to them by name.
void* blas_wrapper(std::string_view name);

}  // namespace joulecast
