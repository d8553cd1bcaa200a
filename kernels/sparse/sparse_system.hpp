// The system of a sparse kernel, cut into the parts of its ranks: Poisson's equation, or the rows of a file.
#pragma once

#include <memory>
#include <vector>

#include "kernels/sparse/hierarchy.hpp"
#include "sim/model/problem.hpp"

namespace joulecast {

class SparseSystem {
 public:
  /// Two vectors of a rank, of which y = A x.
  struct Pair {
    std::vector<double> x;
    std::vector<double> y;
  };

  virtual ~SparseSystem() = default;

  /// Of the rank with most entries, among those whose rows this process has.
  [[nodiscard]] virtual Shape largest() const = 0;

  /// Needs all rows. Without `coarse` it has the first level only.
  [[nodiscard]] virtual Hierarchy hierarchy(bool coarse) const = 0;

  virtual void load(int rank, Part<double>& into) const = 0;
  virtual void load(int rank, Part<float>& into) const = 0;

  /// What spmv multiplies, and the answer, found without the parts.
  [[nodiscard]] virtual Pair product(int rank) const = 0;

  /// What a solver is given as y. x is empty unless it is known.
  [[nodiscard]] virtual Pair equation(int rank) const = 0;

  /// Takes the vectors of all ranks one after another, and returns their entries in the order of the system.
  [[nodiscard]] virtual std::vector<double> in_order(std::vector<double> by_rank) const { return by_rank; }
};

/// `rows` are those of the problem's file, if it names one. Throws Refusal.
std::shared_ptr<const SparseSystem> make_sparse_system(const Problem& problem, std::shared_ptr<const FileRows> rows);

}  // namespace joulecast
