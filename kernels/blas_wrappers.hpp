// The wrappers that lead ScaLAPACK's calls to the BLAS through the seam.
#pragma once

#include <string_view>

namespace joulecast {

/// The wrapper that stands in for the BLAS routine `name`, or null. A program that exports the wrappers has ScaLAPACK
/// call them; a private copy of the library is bound to them by name.
void* blas_wrapper(std::string_view name);

}  // namespace joulecast
