// The BLAS that ScaLAPACK uses, for our own kernels. Matrices are stored column by column. These functions only
// compute; BlasWork has the work that a caller states for them.
#pragma once

#include <type_traits>

#include "kernels/scalapack_library.hpp"

namespace joulecast {

template <class Real>
class Blas {
 public:
  struct Matrix {
    Real* data;
    int leading_dimension;
  };

  /// The first use loads the library, which takes too long to be left to a timed solve.
  static void load() { routines(); }

  /// C = alpha A B + beta C, where C is m by n and A is m by k.
  static void gemm(int m, int n, int k, Real alpha, Matrix a, Matrix b, Real beta, Matrix c) {
    call(routines().gemm, "N", "N", &m, &n, &k, &alpha, a.data, &a.leading_dimension, b.data, &b.leading_dimension,
         &beta, c.data, &c.leading_dimension);
  }

  /// B = inverse(T) B, where B is m by n and T is the upper triangle of `t`, with ones on its diagonal.
  static void divide_by_unit_upper(int m, int n, Matrix t, Matrix b) {
    triangular(routines().trsm, "L", "U", "U", m, n, t, b);
  }

  /// B = B T, where B is m by n and T is the lower triangle of `t`.
  static void multiply_by_lower(int m, int n, Matrix t, Matrix b) {
    triangular(routines().trmm, "R", "L", "N", m, n, t, b);
  }

 private:
  struct Routines {
    void* gemm;
    void* trsm;
    void* trmm;
  };

  static const Routines& routines() {
    constexpr bool is_double = std::is_same_v<Real, double>;
    static const Routines all{scalapack_symbol(is_double ? "dgemm_" : "sgemm_"),
                              scalapack_symbol(is_double ? "dtrsm_" : "strsm_"),
                              scalapack_symbol(is_double ? "dtrmm_" : "strmm_")};
    return all;
  }

  template <class... Arguments>
  static void call(void* address, Arguments... arguments) {
    reinterpret_cast<void (*)(Arguments...)>(address)(arguments...);
  }

  static void triangular(void* address, const char* side, const char* half, const char* diagonal, int m, int n,
                         Matrix t, Matrix b) {
    const Real one = 1;
    call(address, side, half, "N", diagonal, &m, &n, &one, t.data, &t.leading_dimension, b.data, &b.leading_dimension);
  }
};

}  // namespace joulecast
