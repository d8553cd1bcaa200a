// The inner loops of the sparse kernels. Dot products are summed in double precision.
#pragma once

#include <cstdint>
#include <vector>

#include "kernels/sparse/part.hpp"

namespace joulecast {

/// What is made of A x, while each row's sum is at hand.
enum class Form : std::uint8_t {
  product,   // y = A x
  with_dot,  // the same, and x'y
  residual,  // y = b - A x
  sweep,     // y = x + d (b - A x)
};

template <class Real>
struct Loops {
  using Vector = std::vector<Real>;

  struct Operands {
    Form form;
    const Vector& x;
    Vector& y;
    const Vector* b = nullptr;
    const Vector* d = nullptr;
  };

  /// With the rank's own columns. Returns its share of the dot product, if the form has one.
  static double multiply_inner(const Csr<Real>& inner, const Operands& on);
  /// Adds the ghosts' columns to that.
  static double multiply_outer(const Part<Real>& part, const Vector& ghosts, const Operands& on);

  static double dot(const Vector& x, const Vector& y);
  /// p = u + beta p
  static void turn(Vector& p, const Vector& u, Real beta);
  /// x += alpha p and r -= alpha q. Returns r'r.
  static double advance(Vector& x, const Vector& p, Vector& r, const Vector& q, Real alpha);

  struct Recurrence {
    Vector &x, &r, &p, &s;
    const Vector &u, &w;  // u may be r
  };
  /// In one pass: turns p to u and s to w, and advances along them. Returns r'r.
  static double turn_and_advance(const Recurrence& on, Real alpha, Real beta);
};

}  // namespace joulecast
