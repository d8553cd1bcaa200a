// The MPI of our kernels and of the ScaLAPACK that they call: SMPI's own through the bridge's translation, with their
// messages counted, and without the matrix entries of a run that skips its arithmetic.
#pragma once

#include <string_view>

namespace joulecast {

/// What ScaLAPACK's import of `symbol` must be bound to, or null if that is not part of MPI. A function that the
/// kernels do not need is bound to one that ends the run with a message.
void* kernel_mpi_symbol(std::string_view symbol);

}  // namespace joulecast
