// Two loops that stand for the parts of a user's program. A calibration times them on the cluster, and "joulecast run"
// times the second one where it runs.
#pragma once

#include <vector>

#include "kernels/blas_work.hpp"
#include "sim/model/csr.hpp"

namespace joulecast {

/// The update of a blocked factorisation of order n, by one call to DGEMM.
class GemmProbe {
 public:
  explicit GemmProbe(int n);
  void operator()();

  static Work work(int n) { return BlasWork{Precision::double_precision}.gemm(n, n, panel); }

 private:
  static constexpr int panel = 128;

  int n_;
  std::vector<double> factor_;
  std::vector<double> matrix_;
};

/// Plain code: a sparse product with seven entries in each of n rows.
class PlainProbe {
 public:
  /// It fits the cache of one core.
  static constexpr int usual_rows = 2744;

  explicit PlainProbe(int n);
  void operator()();

  static Work work(int n) {
    return {WorkClass::sparse, Precision::double_precision, Flops(14.0 * n), Bytes(104.0 * n), Bytes(104.0 * n)};
  }

 private:
  Csr<double> matrix_;
  std::vector<double> x_;
  std::vector<double> y_;
};

}  // namespace joulecast
