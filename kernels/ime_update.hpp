// IMe's inner loop, where nearly all of its time goes.
#pragma once

#include <cstddef>

#include "sim/model/work.hpp"

namespace joulecast {

/// What inhibit() does on a table of this size.
constexpr Work update_work(Precision precision, double rows, double width) {
  const Bytes table(rows * width * word_size(precision));
  return {WorkClass::streaming, precision, Flops(3 * rows * width), 2 * table, table};
}

/// table[i][j] = h[i] * table[i][j] - h[i] * pivot_column[i] * pivot_row[j], for a table stored row by row.
/// Each entry is read and written once: 3 flops for 2 words of traffic.
void inhibit(double* table, std::size_t rows, std::size_t width, const double* pivot_row, const double* pivot_column,
             const double* h);
void inhibit(float* table, std::size_t rows, std::size_t width, const float* pivot_row, const float* pivot_column,
             const float* h);

}  // namespace joulecast
