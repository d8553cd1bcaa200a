// An exception unwinds through a rank's copy of a program, which the loader does not know. This takes the place of
// libgcc's search for the description of a frame, and looks in the original.
#include <dlfcn.h>

#include <cstddef>

#include "apps/simulated_program.hpp"

struct FrameBases {
  std::byte* text;
  std::byte* data;
  std::byte* function;
};

// NOLINTNEXTLINE(*-identifier*): libgcc's name
extern "C" const std::byte* _Unwind_Find_FDE(const std::byte* address, FrameBases* bases) {
  static const auto find = reinterpret_cast<decltype(&_Unwind_Find_FDE)>(dlsym(RTLD_NEXT, "_Unwind_Find_FDE"));
  const long distance = joulecast_distance(address);
  const std::byte* const description = find(address - distance, bases);
  if (description == nullptr) return nullptr;
  bases->function += distance;
  return description + distance;
}
