#include "sim/engine/smpi_runtime.hpp"

#include <smpi/smpi.h>

#include <cstddef>

namespace joulecast::smpi {

void* folded_allocation(std::size_t size) { return SMPI_SHARED_MALLOC(size); }

void declare_options() { smpi_init_options(); }

void start(const char* instance, int ranks) {
  SMPI_init();
  SMPI_app_instance_register(instance, nullptr, ranks);
}

}  // namespace joulecast::smpi
