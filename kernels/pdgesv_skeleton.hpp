// The skeleton of PxGESV with one right-hand side. It leaves out the argument checks, a fixed handful of reductions.
// Where the last block is under half as wide as the others, the library may do the last, tiny product on another rank.
#pragma once

#include <memory>
#include <vector>

#include "kernels/kernel.hpp"

namespace joulecast {

/// A step is a block, in each of four phases: factorise, reorder b, solve with L, solve with U.
std::vector<Phase> pdgesv_phases(const Problem& problem);

std::unique_ptr<Steps> make_pdgesv_skeleton(const Problem& problem, Seam& seam, Messenger& messenger);

}  // namespace joulecast
