#include "sim/engine/delay_curve.hpp"

#include <algorithm>
#include <cmath>

namespace joulecast {
namespace {

// Before samples show otherwise, delays are taken to scatter by this share. It weighs as much as one sample, and keeps
// a few that happen to lie on a line from ending the search.
constexpr double assumed_scatter = 0.05;

double square(double x) { return x * x; }

Seconds on_line(const DelayCurve::Sample& a, const DelayCurve::Sample& b, double position) {
  return a.delay + (b.delay - a.delay) * ((position - a.centre()) / (b.centre() - a.centre()));
}

}  // namespace

void DelayCurve::add(const Sample& sample) {
  samples_.insert(std::ranges::upper_bound(samples_, sample.first, {}, &Sample::first), sample);
  double mean = 0;
  for (const Sample& each : samples_) mean += each.centre() / static_cast<double>(samples_.size());
  Seconds covariance;
  double spread = 0;
  for (const Sample& each : samples_) {
    covariance += each.delay * (each.centre() - mean);
    spread += square(each.centre() - mean);
  }
  slope_ = spread > 0 ? covariance / spread : Seconds();
}

Seconds DelayCurve::at(double position) const {
  if (samples_.empty()) return {};
  const auto next = std::ranges::upper_bound(samples_, position, {}, &Sample::centre);
  if (next != samples_.begin() && next != samples_.end()) return on_line(*(next - 1), *next, position);
  const Sample& nearest = next == samples_.begin() ? samples_.front() : samples_.back();
  return nearest.delay + slope_ * (position - nearest.centre());
}

Seconds DelayCurve::lead_in() const {
  Seconds mean;
  for (const Sample& sample : samples_) mean += sample.lead_in / static_cast<double>(samples_.size());
  return mean;
}

std::vector<double> DelayCurve::variances() const {
  const std::size_t count = samples_.size();
  std::vector<double> variances(count);
  double pooled = 0;
  for (std::size_t i = 0; i < count; ++i) {
    const Sample& sample = samples_[i];
    if (count < 3) {
      variances[i] = square(0.3 * sample.delay.value);
    } else if (i == 0 || i + 1 == count) {
      const Sample& neighbour = samples_[i == 0 ? 1 : i - 1];
      variances[i] = square((sample.delay - neighbour.delay - slope_ * (sample.centre() - neighbour.centre())).value) / 2;
    } else {
      variances[i] = square((sample.delay - on_line(samples_[i - 1], samples_[i + 1], sample.centre())).value) / 1.5;
    }
    pooled += (variances[i] + square(assumed_scatter * sample.delay.value) / static_cast<double>(count)) /
              static_cast<double>(count);
  }
  // One deviation says little by itself.
  for (double& variance : variances) variance = (variance + pooled) / 2;
  return variances;
}

std::vector<DelayCurve::Gap> DelayCurve::gaps() const {
  const std::vector<double> variance = variances();
  std::vector<Gap> gaps;
  for (std::size_t i = 0; i <= samples_.size() && !samples_.empty(); ++i) {
    const bool at_end = i == 0 || i == samples_.size();
    const long first = i == 0 ? 0 : samples_[i - 1].first + samples_[i - 1].steps;
    const long steps = (i == samples_.size() ? steps_ : samples_[i].first) - first;
    const double mean = (variance[i == 0 ? 0 : i - 1] + variance[std::min(i, samples_.size() - 1)]) / 2;
    // A gap at an end has a sample on one side only.
    gaps.push_back({first, steps, Seconds(static_cast<double>(steps) * std::sqrt(at_end ? 2 * mean : mean))});
  }
  return gaps;
}

Seconds DelayCurve::standard_error() const {
  double variance = 0;
  for (const Gap& gap : gaps()) variance += square(gap.doubt.value);
  return Seconds(std::sqrt(variance));
}

std::optional<DelayCurve::Gap> DelayCurve::worst_gap(long steps) const {
  std::vector<Gap> wide = gaps();
  std::erase_if(wide, [&](const Gap& gap) { return gap.steps < steps; });
  if (wide.empty()) return std::nullopt;
  return std::ranges::max(wide, {}, &Gap::doubt);
}

}  // namespace joulecast
