// Open MPI's binary interface on top of SMPI, so that the kernels' objects and the system's ScaLAPACK run unchanged.
#pragma once

#include <string_view>

namespace joulecast {

/// What a library's import of `symbol` must be bound to, or null if that is not part of MPI. A function that the
/// bridge lacks is bound to one that ends the run with a message.
void* bridged_symbol(std::string_view symbol);

}  // namespace joulecast
