// The work of the BLAS routines. The wrappers around the real BLAS, the skeletons and our own
// kernels all use it.
#pragma once

#include <algorithm>

#include "sim/model/work.hpp"

namespace joulecast {

struct BlasWork {
  Precision precision;

  [[nodiscard]] Work gemm(double m, double n, double k) const {
    return make(class_of(std::min({m, n, k})), 2 * m * n * k, m * k + k * n, m * n);
  }
  /// A triangle of order `order` against `vectors` right-hand sides. Multiplying them by it is the same work.
  [[nodiscard]] Work trsm(double order, double vectors, bool unit_diagonal) const {
    const double flops = order * vectors * (unit_diagonal ? order - 1 : order);
    return make(class_of(vectors), flops, order * (order + 1) / 2, order * vectors);
  }
  [[nodiscard]] Work ger(double m, double n) const { return make(WorkClass::streaming, 2 * m * n, m + n, m * n); }
  [[nodiscard]] Work axpy(double n) const { return make(WorkClass::streaming, 2 * n, n, n); }
  [[nodiscard]] Work scal(double n) const { return make(WorkClass::streaming, n, 0, n); }
  [[nodiscard]] Work swap(double n) const { return make(WorkClass::streaming, 0, 0, 2 * n); }
  [[nodiscard]] Work copy(double n) const { return make(WorkClass::streaming, 0, 2 * n, 0); }
  [[nodiscard]] Work iamax(double n) const { return make(WorkClass::streaming, 0, n, 0); }
  [[nodiscard]] Work rot(double n) const { return make(WorkClass::streaming, 6 * n, 0, 2 * n); }
  /// A dot product or a norm, with so many flops and words for each of its n terms.
  [[nodiscard]] Work sum(double n, double flops, double words) const {
    return make(WorkClass::streaming, flops * n, words * n, 0);
  }
  /// A product with a vector, in which each of the stored `entries` is used so many times.
  [[nodiscard]] Work gemv(double entries, double uses, double vector_words) const {
    return make(WorkClass::streaming, 2 * entries * uses, entries + vector_words, 0);
  }

 private:
  static WorkClass class_of(double shortest_side) {
    return shortest_side > 1 ? WorkClass::dense : WorkClass::streaming;
  }

  /// `moved_once` words are only read or only written; `updated` ones are both.
  [[nodiscard]] Work make(WorkClass work_class, double flops, double moved_once, double updated) const {
    const Bytes word(word_size(precision));
    return {work_class, precision, Flops(flops), word * (moved_once + 2 * updated), word * (moved_once + updated)};
  }
};

}  // namespace joulecast
