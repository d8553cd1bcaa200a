// Every kernel. This header needs no MPI, so that programs that only name kernels can include it.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>

// KERNEL(name, function that makes it, task, whether it has a block size)
#define JOULECAST_KERNELS(KERNEL)            \
  KERNEL("ime", make_ime, solve, false)      \
  KERNEL("pdgesv", make_pdgesv, solve, true) \
  KERNEL("pdgemm", make_pdgemm, multiply, true)

namespace joulecast {

/// Kernels with the same task can be compared with each other.
enum class Task : std::uint8_t { solve, multiply };

struct KernelName {
  std::string_view name;
  Task task;
  bool has_block;
};

#define JOULECAST_KERNEL_NAME(name, make, task, has_block) KernelName{name, Task::task, has_block},
inline constexpr std::array kernel_names{JOULECAST_KERNELS(JOULECAST_KERNEL_NAME)};

/// `name` must be in the list.
constexpr const KernelName& kernel_named(std::string_view name) {
  return *std::ranges::find(kernel_names, name, &KernelName::name);
}

}  // namespace joulecast
