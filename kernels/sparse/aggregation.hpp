// Coarse matrices for multigrid. Three rounds of weighted matching join a rank's own rows in pairs, then fours, then
// eights. An aggregate's row and column are the sums of those of its members.
//
// The weight of an edge is -2 a_ij / (a_ii + a_jj), which suits a constant smooth vector. Each round takes the
// heaviest edges first, by the suitor algorithm, and of equal ones those of the first rows. On a Poisson box that gives
// cubes of 2 x 2 x 2.
#pragma once

#include <span>
#include <vector>

#include "kernels/sparse/part.hpp"

namespace joulecast {

inline constexpr int matching_rounds = 3;

template <class Real>
struct Aggregates {
  std::vector<int> of_row;
  Csr<Real> matrix;
};

template <class Real>
Aggregates<Real> aggregate(const Csr<Real>& inner);

/// Needs the aggregate of each ghost, as its owner numbers them. Takes the matrix out of `own`.
template <class Real>
Part<Real> coarse_part(const Part<Real>& fine, Aggregates<Real>& own, std::span<const int> of_ghost);

}  // namespace joulecast
