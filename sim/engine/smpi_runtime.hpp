// SMPI's own services, for code that is compiled against Open MPI's mpi.h and so cannot include SMPI's.
#pragma once

#include <cstddef>

namespace joulecast::smpi {

/// Virtual memory whose pages all share a few real ones.
void* folded_allocation(std::size_t size);

/// Declares SMPI's options; before the engine is created.
void declare_options();

/// Starts SMPI for a job called `instance`; after the platform is loaded.
void start(const char* instance, int ranks);

}  // namespace joulecast::smpi
