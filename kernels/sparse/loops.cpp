#include "kernels/sparse/loops.hpp"

#include <algorithm>

namespace joulecast {
namespace {

/// In entries. Without it, one core gets half as much from memory.
constexpr long lookahead = 1024;

#ifdef __x86_64__
template <class Loop>
[[gnu::target("avx2,fma"), gnu::flatten]] auto with_avx2(const Loop& loop) {
  return loop();
}
#endif

/// One binary serves login and compute nodes alike.
template <class Loop>
auto widest(const Loop& loop) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) return with_avx2(loop);
#endif
  return loop();
}

/// Calls `finish` with each row and its sum. Rows are too short for a compiler's vector loops, and gathers are slower
/// than pairs of loads.
template <class Real, class Finish>
[[gnu::always_inline]] inline void for_row_sums(const Csr<Real>& matrix, const Real* x, const Finish& finish) {
  using Pair [[gnu::vector_size(2 * sizeof(Real))]] = Real;
  const int* starts = matrix.starts.data();
  const int* columns = matrix.columns.data();
  const Real* values = matrix.values.data();
  const long last = matrix.entries();
  const auto fetch_ahead = [&](long k) {
    __builtin_prefetch(values + std::min(k + lookahead, last));
    __builtin_prefetch(columns + std::min(k + lookahead, last));
  };
  long k = 0;
  for (long row = 0, rows = matrix.rows(); row < rows; ++row) {
    const long end = starts[row + 1];
    Pair sum{};
    const auto pair = [&](int at) {
      return Pair{values[k + at], values[k + at + 1]} * Pair{x[columns[k + at]], x[columns[k + at + 1]]};
    };
    for (fetch_ahead(k); k + 8 <= end; k += 8, fetch_ahead(k)) sum += (pair(0) + pair(2)) + (pair(4) + pair(6));
    if (k + 4 <= end) {
      sum += pair(0) + pair(2);
      k += 4;
    }
    if (k + 2 <= end) {
      sum += pair(0);
      k += 2;
    }
    finish(row, sum[0] + sum[1] + (k < end ? values[k] * x[columns[k]] : 0));
    k = end;
  }
}

}  // namespace

template <class Real>
double Loops<Real>::multiply_inner(const Csr<Real>& inner, const Operands& on) {
  return widest([&] {
    const Real* x = on.x.data();
    Real* y = on.y.data();
    double dot = 0;
    if (on.form == Form::product) {
      for_row_sums(inner, x, [&](long row, Real sum) { y[row] = sum; });
    } else if (on.form == Form::with_dot) {
      for_row_sums(inner, x, [&](long row, Real sum) {
        y[row] = sum;
        dot += double{x[row]} * sum;
      });
    } else if (const Real* b = on.b->data(); on.form == Form::residual) {
      for_row_sums(inner, x, [&](long row, Real sum) { y[row] = b[row] - sum; });
    } else {
      for_row_sums(inner, x, [&, d = on.d->data()](long row, Real sum) { y[row] = x[row] + d[row] * (b[row] - sum); });
    }
    return dot;
  });
}

template <class Real>
double Loops<Real>::multiply_outer(const Part<Real>& part, const Vector& ghosts, const Operands& on) {
  double dot = 0;
  for_row_sums(part.outer, ghosts.data(), [&](long position, Real sum) {
    const int row = part.border[position];
    if (on.form == Form::with_dot) dot += double{on.x[row]} * sum;
    if (on.form == Form::sweep) sum *= (*on.d)[row];
    on.y[row] += on.b == nullptr ? sum : -sum;
  });
  return dot;
}

template <class Real>
double Loops<Real>::dot(const Vector& x, const Vector& y) {
  return widest([&] {
    const std::size_t n = x.size();
    double sum = 0;
#pragma omp simd reduction(+ : sum) simdlen(16)
    for (std::size_t i = 0; i < n; ++i) sum += double{x[i]} * y[i];
    return sum;
  });
}

template <class Real>
void Loops<Real>::turn(Vector& p, const Vector& u, Real beta) {
  widest([&, beta] {
    const std::size_t n = p.size();
#pragma omp simd
    for (std::size_t i = 0; i < n; ++i) p[i] = u[i] + beta * p[i];
  });
}

template <class Real>
double Loops<Real>::advance(Vector& x, const Vector& p, Vector& r, const Vector& q, Real alpha) {
  return widest([&, alpha] {
    const std::size_t n = x.size();
    double sum = 0;
#pragma omp simd reduction(+ : sum) simdlen(16)
    for (std::size_t i = 0; i < n; ++i) {
      x[i] += alpha * p[i];
      r[i] -= alpha * q[i];
      sum += double{r[i]} * r[i];
    }
    return sum;
  });
}

template <class Real>
double Loops<Real>::turn_and_advance(const Recurrence& on, Real alpha, Real beta) {
  return widest([&, alpha, beta] {
    const std::size_t n = on.x.size();
    Real* x = on.x.data();
    Real* r = on.r.data();
    Real* p = on.p.data();
    Real* s = on.s.data();
    const Real* u = on.u.data();
    const Real* w = on.w.data();
    double sum = 0;
#pragma omp simd reduction(+ : sum) simdlen(16)
    for (std::size_t i = 0; i < n; ++i) {
      p[i] = u[i] + beta * p[i];
      s[i] = w[i] + beta * s[i];
      x[i] += alpha * p[i];
      r[i] -= alpha * s[i];
      sum += double{r[i]} * r[i];
    }
    return sum;
  });
}

template struct Loops<double>;
template struct Loops<float>;

}  // namespace joulecast
