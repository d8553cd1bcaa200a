// Random configurations on which `sampled` is compared with `full`.
#pragma once

#include <string>

namespace joulecast::testing {

/// The scenario text of one configuration. Seeds take the three kernels in turn. Sizes are drawn log-uniformly, so that
/// runs bound by messages, by memory and by the cache all occur; a quarter each have single precision or a power cap.
/// Its `full` simulation has from 40,000 to about `most_messages` messages.
std::string random_scenario(unsigned seed, double most_messages, bool always_throttled = false);

}  // namespace joulecast::testing
