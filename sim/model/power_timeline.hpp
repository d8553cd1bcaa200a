// Energy over time, kept to find the highest mean power over a window.
#pragma once

#include <vector>

#include "sim/model/units.hpp"

namespace joulecast {

class PowerTimeline {
 public:
  explicit PowerTimeline(Seconds window);

  /// Spreads `energy` evenly from `from` to `to`.
  void add(Joules energy, Seconds from, Seconds to);

  /// The highest mean over a window within 0 to `end`; the mean of all if that is shorter than a window.
  [[nodiscard]] Watts peak(Seconds end) const;

 private:
  Seconds window_;
  Seconds bin_;
  std::vector<Joules> bins_;
};

}  // namespace joulecast
