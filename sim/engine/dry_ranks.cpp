#include "sim/engine/dry_ranks.hpp"

#include <utility>

#include "kernels/messenger.hpp"
#include "kernels/seam.hpp"

namespace joulecast {

class DryRanks::Rank : public Seam {
 public:
  Rank(const Kernel& kernel, int rank, std::vector<Stated>& stated)
      : Seam(false), stated_(stated), messenger_(rank, tally()), steps_(kernel.steps(*this, messenger_)) {}

  Tally step(int phase, long index, bool stand_in) {
    steps_->step_or_warm_up(phase, index, stand_in);
    return std::exchange(tally(), {});
  }

 private:
  void charge(const Work& work) override { stated_.push_back({messenger_.rank(), work}); }

  std::vector<Stated>& stated_;
  Messenger messenger_;
  std::unique_ptr<Steps> steps_;
};

DryRanks::DryRanks(const Kernel& kernel, int ranks) {
  for (int rank = 0; rank < ranks; ++rank) ranks_.push_back(std::make_unique<Rank>(kernel, rank, stated_));
}

DryRanks::~DryRanks() = default;

Tally DryRanks::step(int phase, long index, bool stand_in) {
  stated_.clear();
  Tally total;
  for (const auto& rank : ranks_) total += rank->step(phase, index, stand_in);
  return total;
}

}  // namespace joulecast
