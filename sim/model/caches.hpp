// How much of a rank's traffic reaches DRAM.
//
//   miss ratio = 1 - (C / W)^miss_exponent where the socket's working set W exceeds its caches C, else 0
//
// C is the shared cache plus the own cache of each core that holds a rank. In streaming work, W is the sum of what each
// rank of the socket last streamed over, so that a rank that has finished leaves its room to the others. Dense work
// comes from block-cyclic layouts, where neighbours do the same at the same time: W is the rank's own times their
// number.
//
// Example: C = 57 MiB and W = 76 MiB give, with an exponent of 4, 1 - 0.75^4 = 68 %.
#pragma once

#include <vector>

#include "sim/model/layout.hpp"
#include "sim/model/platform.hpp"
#include "sim/model/work.hpp"

namespace joulecast {

/// Of a socket with so many ranks, and this working set in all.
double miss_ratio(const Platform& platform, int ranks, Bytes working_set);

class Caches {
 public:
  /// Keeps references to both arguments.
  Caches(const Platform& platform, const Layout& layout);

  /// Notes that `rank` does `work`, and returns the share of its bytes that reach DRAM.
  double touch(int rank, const Work& work);

  /// Forgets all that was noted.
  void clear();

 private:
  const Platform& platform_;
  const Layout& layout_;
  std::vector<Bytes> streamed_by_rank_;
  std::vector<Bytes> streamed_by_socket_;
};

}  // namespace joulecast
