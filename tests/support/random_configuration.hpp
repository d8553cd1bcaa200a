// Random configurations on which `sampled` is compared with `full`.
#pragma once

#include <array>
#include <string>
#include <string_view>

namespace joulecast::testing {

using KernelTrio = std::array<std::string_view, 3>;
inline constexpr KernelTrio reference_kernels = {"ime", "pdgesv", "pdgemm"};
inline constexpr KernelTrio variant_kernels = {"ime-columns", "ime-blocked", "pdgemm-daemon"};
inline constexpr KernelTrio sparse_kernels = {"spmv", "cg", "pcg"};

/// The scenario text of one configuration. Seeds take the three kernels in turn. Sizes are drawn log-uniformly, so that
/// runs bound by messages, by memory and by the cache all occur; a quarter each have single precision or a power cap.
/// Its `full` simulation has from 40,000 to about `most_messages` messages.
std::string random_scenario(const KernelTrio& kernels, unsigned seed, double most_messages,
                            bool always_throttled = false);

}  // namespace joulecast::testing
