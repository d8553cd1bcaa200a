#include "kernels/matrix_layout.hpp"

#include <climits>

namespace joulecast {

void require_sendable_panels(const Problem& problem) {
  const MatrixLayout largest(problem, 0);
  if (long{std::max(largest.height, largest.width) + 1} * problem.block * word_size(problem.precision) > INT_MAX) {
    throw Refusal("memory: a panel would exceed MPI's 2 GiB message limit; use a smaller block or more ranks");
  }
}

Bytes block_cyclic_memory(const Problem& problem, int matrices, int panels) {
  const MatrixLayout largest(problem, 0);
  const double panel = 1.0 * (largest.height + largest.width) * largest.size_of(0);
  return Bytes((1.0 * matrices * largest.height * largest.width + panels * panel) * word_size(problem.precision));
}

}  // namespace joulecast
