// The work of the sparse kernels' loops. A core fuses them; a GPU runs them as the calls of cuSPARSE and cuBLAS would.
#pragma once

#include "kernels/seam.hpp"
#include "kernels/sparse/part.hpp"
#include "sim/model/sparse_options.hpp"

namespace joulecast {

/// What a loop over vectors takes for each row.
struct Pass {
  double flops = 0;
  double words = 0;
  double gpu_words = words;
  double gpu_calls = 1;
};

/// A product reads each entry with its column, and for each row its start and x, and writes y.
inline Bytes product_bytes(Precision precision, long rows, long entries) {
  return Bytes(static_cast<double>(entries * (word_size(precision) + 4) + rows * (2 * word_size(precision) + 4)));
}

/// A rank's matrix and so many vectors.
inline Bytes footprint(Precision precision, const Shape& shape, int vectors) {
  const long halo = shape.total(&Neighbour::sent) + shape.total(&Neighbour::received);
  return product_bytes(precision, shape.rows + shape.border_rows + halo, shape.entries()) +
         Bytes(static_cast<double>(shape.rows * (vectors - 2) * word_size(precision)));
}

class SparseWork {
 public:
  /// Keeps a reference to `seam`.
  SparseWork(Seam& seam, Precision precision, Device device)
      : seam_(&seam), precision_(precision), on_gpu_(device == Device::gpu) {}

  [[nodiscard]] bool computes() const { return seam_->computes(); }

  /// The same for loops that go through a part of this shape and so many vectors before they come round again.
  [[nodiscard]] SparseWork within(const Shape& shape, int vectors) const {
    SparseWork work = *this;
    work.working_set_ = footprint(precision_, shape, vectors);
    return work;
  }

  void pass(const Pass& each, long rows) const {
    const auto count = static_cast<double>(rows);
    seam_->state({on_gpu_ ? WorkClass::gpu : WorkClass::streaming, precision_, Flops(each.flops * count),
                  words((on_gpu_ ? each.gpu_words : each.words) * count), working_set_, each.gpu_calls});
  }

  /// With a pass over its result, which a core does on the way.
  void product(long rows, long entries, const Pass& then) const {
    Work work = product_work(on_gpu_ ? WorkClass::gpu_sparse : WorkClass::sparse, rows, entries);
    if (!on_gpu_) {
      work.flops += Flops(then.flops * static_cast<double>(rows));
      work.bytes += words(then.words * static_cast<double>(rows));
    }
    seam_->state(work);
    if (on_gpu_ && then.gpu_words > 0) pass(then, rows);
  }

  /// Of one level of multigrid.
  void setup(const Shape& shape) const {
    seam_->state(product_work(on_gpu_ ? WorkClass::gpu_setup : WorkClass::setup, shape.rows, shape.entries()));
  }

  /// MPI reads and writes the host's memory, so a GPU's words must be copied.
  void transfer(long count) const {
    if (on_gpu_ && count > 0)
      seam_->state({WorkClass::transfer, precision_, {}, words(static_cast<double>(count)), {}});
  }

 private:
  [[nodiscard]] Bytes words(double count) const { return Bytes(count * word_size(precision_)); }

  [[nodiscard]] Work product_work(WorkClass work_class, long rows, long entries) const {
    return {work_class, precision_, Flops(2 * static_cast<double>(entries)), product_bytes(precision_, rows, entries),
            working_set_};
  }

  Seam* seam_;
  Precision precision_;
  bool on_gpu_;
  Bytes working_set_;
};

}  // namespace joulecast
