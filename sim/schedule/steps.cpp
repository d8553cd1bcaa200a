#include "sim/schedule/steps.hpp"

#include <utility>

namespace joulecast {

void Steps::extend(Seconds until, double value) {
  if (until <= end()) return;
  if (!values_.empty() && values_.back() == value) {
    edges_.back() = until;
  } else {
    edges_.push_back(until);
    values_.push_back(value);
  }
}

std::size_t Steps::step_at(Seconds time) const {
  const auto after = std::upper_bound(edges_.begin() + 1, edges_.end() - 1, time);
  return after - edges_.begin() - 1;
}

double Steps::mean(Seconds from, Seconds to) const {
  double sum = 0;
  for_each(from, to, [&](Seconds first, Seconds last, double value) { sum += value * ((last - first) / (to - from)); });
  return sum;
}

Integral::Integral(Steps steps) : steps_(std::move(steps)) {
  for (std::size_t i = 0; i < steps_.size(); ++i) {
    sums_.push_back(sums_.back() + steps_.value(i) * (steps_.edge(i + 1) - steps_.edge(i)).value);
  }
}

double Integral::until(Seconds time) const {
  if (steps_.size() == 0) return 0;
  const std::size_t step = steps_.step_at(time);
  return sums_[step] + steps_.value(step) * (time - steps_.edge(step)).value;
}

}  // namespace joulecast
