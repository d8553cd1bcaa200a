// Bounded non-linear least squares for positive unknowns, which also says how well the data fix each.
//
// Unknowns are solved for as logarithms, each with a weak pull toward its guess. Directions that the residuals do not
// feel therefore stay at the guess, and show as a wide deviation.
#pragma once

#include <functional>
#include <span>
#include <vector>

namespace joulecast {

struct Unknown {
  double guess;
  double min;
  double max;
  double slack = 1.5;  // the standard deviation of the pull, in the logarithm
};

/// Each in standard deviations. Their number must not depend on the values.
using Residuals = std::function<std::vector<double>(std::span<const double> values)>;

struct Minimum {
  std::vector<double> values;
  double cost;  // the sum of squares, with the pull
};

Minimum minimise(std::span<const Unknown> unknowns, const Residuals& residuals, std::span<const double> start);

struct Uncertainty {
  double deviation;                  // of the logarithm
  bool felt;                         // whether changing this unknown alone shows in the residuals
  bool settled;                      // whether the data, and not the pull, hold it: to a factor of 1.5 at 95 %
  std::vector<double> correlations;  // with each unknown
};

std::vector<Uncertainty> uncertainties(std::span<const Unknown> unknowns, const Residuals& residuals,
                                       std::span<const double> values);

}  // namespace joulecast
