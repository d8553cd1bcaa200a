#include "sim/model/power_timeline.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numeric>

namespace joulecast {

void PowerTimeline::add(Joules energy, Seconds from, Seconds to) {
  while (to / bin_ >= most_bins_) {
    std::vector<Joules> merged((bins_.size() + 1) / 2);
    for (std::size_t i = 0; i < bins_.size(); ++i) merged[i / 2] += bins_[i];
    bins_ = std::move(merged);
    bin_ = bin_ * 2;
  }
  const double start = from / bin_;
  const double end = to / bin_;
  const auto first = static_cast<std::size_t>(start);
  const auto last = static_cast<std::size_t>(end);
  if (bins_.size() <= last) bins_.resize(last + 1);
  if (first == last) {
    bins_[first] += energy;
    return;
  }
  for (std::size_t i = first; i <= last; ++i) {
    const auto edge = static_cast<double>(i);
    bins_[i] += energy * ((std::min(end, edge + 1) - std::max(start, edge)) / (end - start));
  }
}

Watts PowerTimeline::peak(Seconds window, Seconds end) const {
  Watts highest = std::reduce(bins_.begin(), bins_.end(), Joules()) / end;
  const long width = std::max(1L, std::lround(window / bin_));
  const long whole_bins = std::min(static_cast<long>(end / bin_), std::ssize(bins_));
  for (long first = 0; first + width <= whole_bins; ++first) {
    const Joules energy = std::reduce(bins_.begin() + first, bins_.begin() + first + width, Joules());
    highest = std::max(highest, energy / (bin_ * static_cast<double>(width)));
  }
  return highest;
}

std::vector<Watts> PowerTimeline::means(int parts, Seconds end) const {
  std::vector<Watts> power(parts);
  const Seconds part = end / parts;
  for (int bin = 0; bin < std::ssize(bins_); ++bin) {
    const Seconds from = bin_ * bin;
    const Seconds to = std::min(from + bin_, end);
    for (int i = static_cast<int>(from / part); i < parts && part * i < to && from < to; ++i) {
      power[i] += bins_[bin] * ((std::min(to, part * (i + 1)) - std::max(from, part * i)) / (to - from)) / part;
    }
  }
  return power;
}

}  // namespace joulecast
