// One rank's share of a product with a sparse matrix. Its ghosts travel while it multiplies by its own columns.
#pragma once

#include <vector>

#include "kernels/messenger.hpp"
#include "kernels/sparse/loops.hpp"
#include "kernels/sparse/sparse_work.hpp"

namespace joulecast {

template <class Real>
class Operator {
 public:
  using Vector = std::vector<Real>;

  /// Keeps a reference to `messenger`. The caller works with so many `vectors`. This one is for skipped arithmetic.
  Operator(const SparseWork& work, Messenger& messenger, int vectors, Shape shape);
  Operator(const SparseWork& work, Messenger& messenger, int vectors, Part<Real> part);

  [[nodiscard]] const Shape& shape() const { return shape_; }
  [[nodiscard]] const Part<Real>& part() const { return part_; }
  [[nodiscard]] const SparseWork& work() const { return work_; }

  /// Zeros; none where arithmetic is skipped.
  [[nodiscard]] Vector vector() const { return Vector(work_.computes() ? shape_.rows : 0); }

  /// Collective. Returns this rank's share of the dot product, if the form has one.
  double apply(const typename Loops<Real>::Operands& on);

  /// States a pass over this rank's rows, and does it unless arithmetic is skipped.
  template <class Arithmetic>
  void pass(const Pass& each, const Arithmetic& arithmetic) const {
    work_.pass(each, shape_.rows);
    if (work_.computes()) arithmetic();
  }

  /// Collective. Takes a number for each row, and returns those of the ghosts.
  [[nodiscard]] std::vector<int> of_ghosts(const std::vector<int>& own);

  /// For each row, the sum of the magnitudes of its entries.
  [[nodiscard]] Vector row_norms() const;

 private:
  template <class Word>
  void start_exchange(const std::vector<Word>& own, std::vector<Word>& outgoing, std::vector<Word>& ghosts);
  void finish_exchange();

  Messenger* messenger_;
  Shape shape_;
  SparseWork work_;
  Part<Real> part_;
  Vector outgoing_;
  Vector ghosts_;
};

}  // namespace joulecast
