// A linear system from Matrix Market files. Rank 0 reads them and broadcasts the entries in batches; each rank keeps
// its share, so no rank ever holds the whole matrix. An InputError is thrown on all ranks alike.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "kernels/system.hpp"
#include "sim/io/matrix_market.hpp"
#include "sim/model/work.hpp"

namespace joulecast {

class FileSystem : public System {
 public:
  /// Collective. Without a file for it, b is all ones.
  FileSystem(const std::string& matrix_file, const std::string& rhs_file, Precision precision);

  [[nodiscard]] int order() const { return static_cast<int>(b_.size()); }

  void load(const Share& share) override;
  void column(std::size_t local_column, std::span<double> out) const override;
  [[nodiscard]] Bytes kept_memory() const override { return Bytes(sizeof(double)) * order() * order(); }
  [[nodiscard]] std::vector<double> right_hand_side() const override { return b_; }

 private:
  Precision precision_;
  std::optional<MatrixMarketReader> reader_;  // on rank 0
  std::vector<double> b_;
  std::vector<double> values_;
};

}  // namespace joulecast
