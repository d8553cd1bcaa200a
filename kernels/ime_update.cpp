#include "kernels/ime_update.hpp"

// One binary serves login and compute nodes alike: the loader picks the widest vectors that the processor has.
#ifdef __x86_64__
#define FOR_EACH_VECTOR_WIDTH [[gnu::target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")]]
#else
#define FOR_EACH_VECTOR_WIDTH
#endif

namespace joulecast {
namespace {

template <class Real>
[[gnu::always_inline]] inline void inhibit_rows(Real* __restrict table, std::size_t rows, std::size_t width,
                                                const Real* __restrict pivot_row, const Real* pivot_column,
                                                const Real* h) {
  for (std::size_t i = 0; i < rows; ++i) {
    Real* row = table + i * width;
    const Real scale = h[i];
    const Real weight = pivot_column[i] * scale;
#pragma omp simd
    for (std::size_t j = 0; j < width; ++j) row[j] = row[j] * scale - pivot_row[j] * weight;
  }
}

FOR_EACH_VECTOR_WIDTH void inhibit_doubles(double* table, std::size_t rows, std::size_t width, const double* pivot_row,
                                           const double* pivot_column, const double* h) {
  inhibit_rows(table, rows, width, pivot_row, pivot_column, h);
}

FOR_EACH_VECTOR_WIDTH void inhibit_floats(float* table, std::size_t rows, std::size_t width, const float* pivot_row,
                                          const float* pivot_column, const float* h) {
  inhibit_rows(table, rows, width, pivot_row, pivot_column, h);
}

}  // namespace

void inhibit(double* table, std::size_t rows, std::size_t width, const double* pivot_row, const double* pivot_column,
             const double* h) {
  inhibit_doubles(table, rows, width, pivot_row, pivot_column, h);
}

void inhibit(float* table, std::size_t rows, std::size_t width, const float* pivot_row, const float* pivot_column,
             const float* h) {
  inhibit_floats(table, rows, width, pivot_row, pivot_column, h);
}

}  // namespace joulecast
