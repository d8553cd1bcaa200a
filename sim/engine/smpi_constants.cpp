#include "sim/engine/smpi_constants.hpp"

#include <smpi/smpi.h>

#include <cstddef>

namespace joulecast::smpi {

static_assert(sizeof(Status) == sizeof(MPI_Status) && offsetof(Status, source) == offsetof(MPI_Status, MPI_SOURCE) &&
              offsetof(Status, tag) == offsetof(MPI_Status, MPI_TAG) &&
              offsetof(Status, count) == offsetof(MPI_Status, count));
// The bridge relies on these.
static_assert(MPI_SUCCESS == 0 && MPI_COMM_NULL == nullptr && MPI_REQUEST_NULL == nullptr);

#define HANDLE(object, name) name,
// NOLINTNEXTLINE(performance-no-int-to-ptr): SMPI's own MPI_BOTTOM
const Constants constants = {JOULECAST_BRIDGED_TYPES(HANDLE) JOULECAST_BRIDGED_OPS(HANDLE) MPI_BOTTOM, MPI_ANY_SOURCE,
                             MPI_TAG_UB};

void* world() { return MPI_COMM_WORLD; }

void* folded_allocation(std::size_t size) { return SMPI_SHARED_MALLOC(size); }

void declare_options() { smpi_init_options(); }

void start(const char* instance, int ranks) {
  SMPI_init();
  SMPI_app_instance_register(instance, nullptr, ranks);
}

}  // namespace joulecast::smpi
