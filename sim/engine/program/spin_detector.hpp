// Tells a loop that only polls from one that polls while it works.
//
// Both call MPI_Test in vain again and again, with as little as a few instructions in between. But the first comes back
// to the very same registers, stack and globals. Time may then pass in long steps, and it would never end by itself.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>

#include "sim/model/units.hpp"

namespace joulecast {

class SpinDetector {
 public:
  /// The rank has done something other than poll in vain.
  void reset() { *this = {}; }

  /// Notes a poll that found nothing, after so much time of this computer's in the rank's own code.
  void note(Seconds own_code, std::span<const std::byte> stack, std::span<const std::byte> globals);

  /// How many polls one turn of the loop has; 0 unless it only polls.
  [[nodiscard]] long period() const { return period_; }

 private:
  long polls_ = 0;
  long sampled_at_ = 0;
  Seconds own_code_;
  std::string stack_;
  std::optional<std::size_t> globals_;  // their hash
  long period_ = 0;
};

}  // namespace joulecast
