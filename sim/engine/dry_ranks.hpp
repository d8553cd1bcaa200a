// Every rank of a kernel, with nothing under it: a step sends no messages, and only lists its work.
#pragma once

#include <memory>
#include <vector>

#include "kernels/kernel.hpp"

namespace joulecast {

class DryRanks {
 public:
  struct Stated {
    int rank;
    Work work;
  };

  /// Keeps a reference to `kernel`.
  DryRanks(const Kernel& kernel, int ranks);
  DryRanks(const DryRanks&) = delete;
  DryRanks& operator=(const DryRanks&) = delete;
  ~DryRanks();

  /// With `stand_in`, of Steps::warm_up(). Returns the sum over the ranks.
  Tally step(int phase, long index, bool stand_in = false);

  /// The work of the last step, rank by rank.
  [[nodiscard]] const std::vector<Stated>& stated() const { return stated_; }

 private:
  class Rank;

  std::vector<std::unique_ptr<Rank>> ranks_;
  std::vector<Stated> stated_;
};

}  // namespace joulecast
