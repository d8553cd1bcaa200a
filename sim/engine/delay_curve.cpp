#include "sim/engine/delay_curve.hpp"

#include <algorithm>
#include <cmath>

namespace joulecast {
namespace {

// A few samples that happen to lie on a line must not end the search. So the scatter that they show is pooled with an
// assumed one, which weighs as much as so many samples: a share of the delay, and of the lead-in, by which the ends of
// a window are uncertain.
constexpr double assumed_samples = 3;
constexpr double delay_scatter = 0.08;
constexpr double lead_in_scatter = 0.2;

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

void DelayCurve::set_ends(Seconds first, Seconds last) { ends_ = first + last; }

Seconds DelayCurve::at(double position) const {
  if (samples_.empty()) return {};
  const auto next = std::ranges::upper_bound(samples_, position, {}, &Sample::centre);
  if (next != samples_.begin() && next != samples_.end()) return on_line(*(next - 1), *next, position);
  const Sample& nearest = next == samples_.begin() ? samples_.front() : samples_.back();
  return nearest.delay + slope_ * (position - nearest.centre());
}

Seconds DelayCurve::lead_in() const {
  if (ends_) return *ends_ - at(0.5) - at(static_cast<double>(steps_) - 0.5);
  Seconds mean;
  for (const Sample& sample : samples_) mean += sample.lead_in / static_cast<double>(samples_.size());
  return mean;
}

double DelayCurve::rest_share() const {
  Seconds waited;
  Seconds rested;
  for (const Sample& sample : samples_) {
    waited += sample.waited;
    rested += sample.rested;
  }
  return rested > Seconds() ? rested / std::max(waited, rested) : 0;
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
      variances[i] =
          square((sample.delay - neighbour.delay - slope_ * (sample.centre() - neighbour.centre())).value) / 2;
    } else {
      variances[i] = square((sample.delay - on_line(samples_[i - 1], samples_[i + 1], sample.centre())).value) / 1.5;
    }
    const double assumed = square(delay_scatter * sample.delay.value) +
                           square(lead_in_scatter * sample.lead_in.value / static_cast<double>(sample.steps));
    pooled += variances[i] + assumed * assumed_samples / static_cast<double>(count);
  }
  pooled /= std::max(1.0, static_cast<double>(count) - 1) + assumed_samples;
  // One deviation says little by itself, least of all among few.
  const double own = std::min(0.5, static_cast<double>(count) / 24);
  for (double& variance : variances) variance = own * variance + (1 - own) * pooled;
  return variances;
}

std::vector<DelayCurve::Gap> DelayCurve::gaps() const {
  if (is_uniform_) return {};
  const std::vector<double> variance = variances();
  const long margin = ends_ ? 1 : 0;
  std::vector<Gap> gaps;
  for (std::size_t i = 0; i <= samples_.size() && !samples_.empty(); ++i) {
    const bool at_end = i == 0 || i == samples_.size();
    const long first = i == 0 ? margin : samples_[i - 1].first + samples_[i - 1].steps;
    const long steps = (i == samples_.size() ? steps_ - margin : samples_[i].first) - first;
    const double mean = (variance[i == 0 ? 0 : i - 1] + variance[std::min(i, samples_.size() - 1)]) / 2;
    // The error of the samples, carried over the gap, and the gap's own scatter, which matters where it is short. A gap
    // at an end has a sample on one side only.
    const auto length = static_cast<double>(steps);
    const auto window = static_cast<double>(samples_[i == 0 ? 0 : i - 1].steps);
    gaps.push_back({first, steps, Seconds(std::sqrt(mean * length * ((at_end ? 2 : 1) * length + window)))});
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
