// What the kernels that call ScaLAPACK have in common.
#pragma once

#include <algorithm>
#include <array>
#include <string>
#include <type_traits>
#include <vector>

#include "kernels/kernel.hpp"
#include "kernels/matrix_layout.hpp"
#include "kernels/seam.hpp"
#include "kernels/system.hpp"

namespace joulecast {

class ScalapackKernel : public Kernel {
 public:
  [[nodiscard]] std::optional<std::string> solver_limit() const override;
  /// Making the BLACS grid costs the square of the ranks.
  [[nodiscard]] bool solver_starts_slowly() const override { return problem_.grid.ranks() > 1500; }

 protected:
  ScalapackKernel(const Problem& problem, Facts facts);

  [[nodiscard]] const Problem& problem() const { return problem_; }

 private:
  Problem problem_;
};

/// One rank's BLACS context, and its share of an n by n matrix there.
class BlacsGrid : public MatrixLayout {
 public:
  using Descriptor = std::array<int, 9>;

  /// Collective.
  BlacsGrid(const Problem& problem, Machine& machine, int rank);
  BlacsGrid(const BlacsGrid&) = delete;
  BlacsGrid& operator=(const BlacsGrid&) = delete;
  ~BlacsGrid();

  [[nodiscard]] int leading_dimension() const { return std::max(1, height); }

  /// Of a matrix with n rows and so many columns.
  [[nodiscard]] Descriptor descriptor(int count) const {
    return {1, context_, n, count, rows.block, columns.block, 0, 0, leading_dimension()};
  }

  /// Where the library finds a matrix: in `values`, or in folded memory if the machine does not compute.
  template <class Real>
  Real* storage(std::vector<Real>& values) const {
    if (machine_.computes()) return values.data();
    const std::size_t largest = std::size_t{1} * rows.at(0).count_below(n) * columns.at(0).count_below(n);
    return static_cast<Real*>(machine_.folded_memory(largest * sizeof(Real)));
  }

  /// Calls a routine that returns nothing.
  template <class... Arguments>
  void call(const char* name, Arguments... arguments) const {
    reinterpret_cast<void (*)(Arguments...)>(machine_.scalapack_routine(name))(arguments...);
  }

 private:
  Machine& machine_;
  int context_ = 0;
};

}  // namespace joulecast
