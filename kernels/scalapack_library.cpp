#include "kernels/scalapack_library.hpp"

#include <dlfcn.h>
#include <fmt/core.h>

#include <cstdlib>
#include <stdexcept>

namespace joulecast {
namespace {

void* load_scalapack() {
  // A rank is one core. OpenBLAS reads this as it loads.
  setenv("OPENBLAS_NUM_THREADS", "1", 1);
  void* library = dlopen(JOULECAST_SCALAPACK, RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) throw std::runtime_error(fmt::format("cannot load ScaLAPACK: {}", dlerror()));
  return library;
}

}  // namespace

void* scalapack_handle() {
  static void* const library = load_scalapack();
  return library;
}

void* scalapack_symbol(const char* name) {
  void* address = dlsym(scalapack_handle(), name);
  if (address == nullptr) throw std::runtime_error(fmt::format("{} has no {}", JOULECAST_SCALAPACK, name));
  return address;
}

}  // namespace joulecast
