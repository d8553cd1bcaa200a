// Energy over time, in bins that merge as time passes, so that memory and effort do not grow with it.
#pragma once

#include <vector>

#include "sim/model/units.hpp"

namespace joulecast {

class PowerTimeline {
 public:
  PowerTimeline(Seconds first_bin, int most_bins) : bin_(first_bin), most_bins_(most_bins) {}

  /// Spreads `energy` evenly from `from` to `to`.
  void add(Joules energy, Seconds from, Seconds to);

  /// The highest mean over a window within 0 to `end`; the mean of all if that is shorter than a window.
  [[nodiscard]] Watts peak(Seconds window, Seconds end) const;

  /// The mean in each of so many equal parts of 0 to `end`, up to which energy must have been added.
  [[nodiscard]] std::vector<Watts> means(int parts, Seconds end) const;

 private:
  Seconds bin_;
  int most_bins_;
  std::vector<Joules> bins_;
};

}  // namespace joulecast
