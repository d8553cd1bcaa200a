// What the kernels that compute C = A A have in common: two factors and a product in ScaLAPACK's layout, and the check.
#pragma once

#include <algorithm>
#include <vector>

#include "kernels/matrix_layout.hpp"
#include "kernels/system.hpp"

namespace joulecast {

template <class Real>
class ProductSolver : public Solver {
 public:
  /// Holds no entries without a `system`.
  ProductSolver(const MatrixLayout& layout, System* system) : layout_(layout), system_(system) {
    if (system == nullptr) return;
    left = load_share<Real>(*system, layout.share());
    right = left;
    product.resize(left.size());
  }

  Verdict check() override {
    const auto column = [this](std::size_t j, std::span<double> out) {
      std::copy_n(product.data() + j * out.size(), out.size(), out.begin());
    };
    return check_square(*system_, layout_.share(), column, precision_of<Real>);
  }

  // This rank's shares, column by column.
  std::vector<Real> left;
  std::vector<Real> right;
  std::vector<Real> product;

 protected:
  [[nodiscard]] const MatrixLayout& layout() const { return layout_; }

 private:
  MatrixLayout layout_;
  System* system_;
};

/// Of order n.
inline Flops product_flops(double n) { return Flops(2 * n * n * n); }

}  // namespace joulecast
