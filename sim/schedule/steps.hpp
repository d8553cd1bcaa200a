// A value that is constant between edges in time.
#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

#include "sim/model/units.hpp"

namespace joulecast {

class Steps {
 public:
  explicit Steps(Seconds begin = {}) : edges_{begin} {}

  /// Adds a step up to `until`, unless that is not later than end(). NaN stands for a value that is not known.
  void extend(Seconds until, double value);

  [[nodiscard]] Seconds begin() const { return edges_.front(); }
  [[nodiscard]] Seconds end() const { return edges_.back(); }
  [[nodiscard]] std::size_t size() const { return values_.size(); }
  [[nodiscard]] Seconds edge(std::size_t step) const { return edges_[step]; }
  [[nodiscard]] double value(std::size_t step) const { return values_[step]; }

  /// The step that holds `time`; outside of them all, the nearest. There must be one.
  [[nodiscard]] std::size_t step_at(Seconds time) const;
  [[nodiscard]] double at(Seconds time) const { return values_[step_at(time)]; }

  /// NaN if any value between the two is.
  [[nodiscard]] double mean(Seconds from, Seconds to) const;

  /// Calls `visit` with the begin, the end and the value of each step, as far as it lies between the two.
  template <class Visit>
  void for_each(Seconds from, Seconds to, const Visit& visit) const {
    for (std::size_t i = size() == 0 ? 0 : step_at(from); i < size() && edges_[i] < to; ++i) {
      const Seconds first = std::max(from, edges_[i]);
      const Seconds last = std::min(to, edges_[i + 1]);
      if (first < last) visit(first, last, values_[i]);
    }
  }

 private:
  std::vector<Seconds> edges_;
  std::vector<double> values_;
};

/// The integral of steps over any interval, for the cost of two look-ups.
class Integral {
 public:
  explicit Integral(Steps steps);

  /// The value times seconds.
  [[nodiscard]] double over(Seconds from, Seconds to) const { return until(to) - until(from); }

 private:
  [[nodiscard]] double until(Seconds time) const;

  Steps steps_;
  std::vector<double> sums_{0};
};

}  // namespace joulecast
