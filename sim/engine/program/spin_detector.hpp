// Tells a loop that only polls from one that polls while it works.
//
// Both call MPI_Test in vain again and again, with as little as a few instructions in between. But the first comes back
// to the very same registers, stack and globals, and changes no object that it has at hand. Time may then pass in long
// steps, and the loop would never end by itself.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include <boost/container/static_vector.hpp>

#include "sim/model/units.hpp"

namespace joulecast {

class SpinDetector {
 public:
  struct Memory {
    std::span<const std::byte> stack;  // with the registers at its start
    std::span<const std::byte> globals;
    std::span<const std::byte> ours;  // which changes as the rank leaves its own code
  };

  /// The rank has done something other than poll in vain.
  void reset() { *this = {}; }

  /// Right before the rank's own code runs, and right after. They write to nothing but this object.
  void before_own_code();
  void after_own_code();

  /// At the end of a poll that found nothing, which followed so much time of this computer's in the rank's own code.
  void note(Seconds own_code, const Memory& memory);

  /// How many polls one turn of the loop has; 0 unless it only polls.
  [[nodiscard]] long period() const { return period_; }

 private:
  /// So many words of the stack are followed.
  static constexpr std::size_t most_words = 32;

  void choose_objects(const Memory& memory);
  [[nodiscard]] std::size_t hash_of_objects() const;

  long polls_ = 0;
  long sampled_at_ = 0;
  Seconds own_code_;
  std::string stack_;                   // empty once the sample has been refuted
  std::optional<std::size_t> globals_;  // their hash, once the stack has come round
  // The heap also holds the simulator's objects, so these are compared only across the rank's own code.
  boost::container::static_vector<std::uintptr_t, most_words> objects_;
  std::size_t contents_ = 0;
  long period_ = 0;
};

}  // namespace joulecast
