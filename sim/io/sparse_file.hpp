// Linear systems in Matrix Market files, and their rows for the sparse kernels. Everything here throws InputError.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "sim/io/matrix_market.hpp"
#include "sim/model/csr.hpp"
#include "sim/model/problem.hpp"

namespace joulecast {

/// The order of a matrix, which must be square.
int order_of(const MatrixMarketReader& matrix);

/// The next entry, which must fit the precision.
std::optional<MatrixEntry> next_entry(MatrixMarketReader& reader, Precision precision);

/// All ones where there is no file.
std::vector<double> read_right_hand_side(const std::string& file, int order, Precision precision);

/// The rows of the problem's matrix that one of so many ranks holds. For a solver, they must be symmetric and have a
/// positive diagonal.
std::shared_ptr<const FileRows> read_rows(const Problem& problem, const std::string& rhs_file = "", int rank = 0,
                                          int ranks = 1);

}  // namespace joulecast
