#include "kernels/blas_wrappers.hpp"

#include <cctype>
#include <map>

#include "kernels/blas_work.hpp"
#include "kernels/scalapack_library.hpp"
#include "kernels/seam.hpp"

namespace {

bool is(const char* option, char letter) { return std::tolower(*option) == letter; }

}  // namespace

// Fortran's calling convention: everything by address. Scalars and arrays are only passed on, so they need no type.
using Int = const int*;
using Option = const char*;
using Data = void*;

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are lists that bring their own
#define REAL_BLAS(name) static const auto real = reinterpret_cast<decltype(&name)>(joulecast::scalapack_symbol(#name))

#define WRAP(name, precision, work, parameters, arguments)                                                             \
  extern "C" void name parameters {                                                                                    \
    REAL_BLAS(name);                                                                                                   \
    joulecast::this_machine().run(joulecast::BlasWork{joulecast::Precision::precision}.work, [&] { real arguments; }); \
  }

#define WRAP_BOTH(name, ...) WRAP(d##name, double_precision, __VA_ARGS__) WRAP(s##name, single_precision, __VA_ARGS__)

#define WRAP_IAMAX(name, precision)                                                \
  extern "C" int name(Int n, Data x, Int incx) {                                   \
    REAL_BLAS(name);                                                               \
    joulecast::Machine& machine = joulecast::this_machine();                       \
    machine.state(joulecast::BlasWork{joulecast::Precision::precision}.iamax(*n)); \
    return machine.computes() ? real(n, x, incx) : machine.find_pivot(x, *n);      \
  }
// NOLINTEND(bugprone-macro-parentheses)

// NOLINTBEGIN(readability-identifier-naming): the names are BLAS's
WRAP_BOTH(gemm_, gemm(*m, *n, *k),
          (Option ta, Option tb, Int m, Int n, Int k, Data alpha, Data a, Int lda, Data b, Int ldb, Data beta, Data c,
           Int ldc),
          (ta, tb, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc))
WRAP_BOTH(trsm_, trsm(is(side, 'l') ? *m : *n, is(side, 'l') ? *n : *m, is(diag, 'u')),
          (Option side, Option uplo, Option ta, Option diag, Int m, Int n, Data alpha, Data a, Int lda, Data b,
           Int ldb),
          (side, uplo, ta, diag, m, n, alpha, a, lda, b, ldb))
WRAP_BOTH(ger_, ger(*m, *n), (Int m, Int n, Data alpha, Data x, Int incx, Data y, Int incy, Data a, Int lda),
          (m, n, alpha, x, incx, y, incy, a, lda))
WRAP_BOTH(axpy_, axpy(*n), (Int n, Data alpha, Data x, Int incx, Data y, Int incy), (n, alpha, x, incx, y, incy))
WRAP_BOTH(scal_, scal(*n), (Int n, Data alpha, Data x, Int incx), (n, alpha, x, incx))
WRAP_BOTH(swap_, swap(*n), (Int n, Data x, Int incx, Data y, Int incy), (n, x, incx, y, incy))
WRAP_BOTH(copy_, copy(*n), (Int n, Data x, Int incx, Data y, Int incy), (n, x, incx, y, incy))
WRAP_IAMAX(idamax_, double_precision)
WRAP_IAMAX(isamax_, single_precision)
// NOLINTEND(readability-identifier-naming)

void* joulecast::blas_wrapper(std::string_view name) {
#define ENTRY(name) {#name, reinterpret_cast<void*>(name)}
#define BOTH(name) ENTRY(d##name), ENTRY(s##name)
  static const std::map<std::string_view, void*> wrappers = {BOTH(gemm_), BOTH(trsm_),    BOTH(ger_),
                                                             BOTH(axpy_), BOTH(scal_),    BOTH(swap_),
                                                             BOTH(copy_), ENTRY(idamax_), ENTRY(isamax_)};
  const auto found = wrappers.find(name);
  return found == wrappers.end() ? nullptr : found->second;
}
