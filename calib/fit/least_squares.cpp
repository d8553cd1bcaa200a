#include "calib/fit/least_squares.hpp"

#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>
#include <unsupported/Eigen/LevenbergMarquardt>

namespace joulecast {
namespace {

using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;

/// Narrow bounds leave less slack.
double slack(const Unknown& unknown) {
  return std::min(unknown.slack, std::log(unknown.max / std::max(unknown.min, 1e-300)) / 4);
}

/// A clamp whose corners are rounded over about 1 %. The solver stalls at sharp ones.
double bounded(double value, double min, double max) {
  const auto above = [](double ratio) { return ratio > 2 ? ratio : std::pow(1 + std::pow(ratio, 100), 0.01); };
  if (min > 0) value = min * above(value / min);
  return max / above(max / value);
}

/// A point holds the logarithm of each value over its guess. The pulls are the last residuals.
class Objective : public Eigen::DenseFunctor<double> {
 public:
  Objective(std::span<const Unknown> unknowns, const Residuals& residuals, std::span<const double> somewhere,
            double leeway = 1)
      : DenseFunctor(static_cast<int>(unknowns.size()),
                     static_cast<int>(residuals(somewhere).size() + unknowns.size())),
        unknowns_(unknowns),
        residuals_(residuals),
        leeway_(leeway) {}

  [[nodiscard]] VectorXd point_of(std::span<const double> values) const {
    VectorXd point(inputs());
    for (Index i = 0; i < point.size(); ++i) point[i] = std::log(values[i] / unknowns_[i].guess);
    return point;
  }

  [[nodiscard]] std::vector<double> values_at(const VectorXd& point) const {
    std::vector<double> all;
    for (Index i = 0; const Unknown& unknown : unknowns_) {
      const double wanted = unknown.guess * std::exp(std::clamp(point[i++], -30.0, 30.0));
      all.push_back(bounded(wanted, unknown.min / leeway_, unknown.max * leeway_));
    }
    return all;
  }

  [[nodiscard]] VectorXd at(const VectorXd& point) const {
    std::vector<double> all = residuals_(values_at(point));
    for (Index i = 0; i < point.size(); ++i) all.push_back(point[i] / slack(unknowns_[i]));
    return Eigen::Map<VectorXd>(all.data(), values());
  }

  [[nodiscard]] MatrixXd slopes(const VectorXd& point, double length) const {
    const VectorXd here = at(point);
    MatrixXd jacobian(values(), inputs());
    for (Index i = 0; i < point.size(); ++i)
      jacobian.col(i) = (at(point + length * VectorXd::Unit(inputs(), i)) - here) / length;
    return jacobian;
  }

  int operator()(const VectorXd& point, VectorXd& out) const {
    out = at(point);
    return 0;
  }

  int df(const VectorXd& point, MatrixXd& out) const {
    out = slopes(point, step);
    return 0;
  }

  double step = 1e-4;

 private:
  std::span<const Unknown> unknowns_;
  const Residuals& residuals_;
  double leeway_;  // the factor by which values may pass their bounds
};

}  // namespace

Minimum minimise(std::span<const Unknown> unknowns, const Residuals& residuals, std::span<const double> start) {
  Objective objective(unknowns, residuals, start);
  VectorXd point = objective.point_of(start);
  // It also stalls at the corners of the model's own maxima. Slopes over longer steps, up and down, get it past them.
  for (const double step : {1e-4, -0.02, 0.02, -1e-4}) {
    objective.step = step;
    Eigen::LevenbergMarquardt solver(objective);
    solver.setMaxfev(30);
    solver.setFtol(1e-4);
    // The logarithms are alike in scale. A short first step keeps the solver off the flat sides of those maxima.
    solver.setExternalScaling(true);
    solver.diag() = VectorXd::Ones(point.size());
    solver.setFactor(point.norm() > 0 ? 1 / point.norm() : 1);
    solver.minimize(point);
  }
  return {objective.values_at(point), objective.at(point).squaredNorm()};
}

std::vector<Uncertainty> uncertainties(std::span<const Unknown> unknowns, const Residuals& residuals,
                                       std::span<const double> values) {
  // A value at its bound is judged by the slope on both sides, like any other.
  const Objective objective(unknowns, residuals, values, 2);
  const VectorXd point = objective.point_of(values);
  // Where the data bound a value from one side only, it sits at a kink of the model. They then do not fix it.
  MatrixXd jacobian = objective.slopes(point, 0.01);
  const MatrixXd downward = objective.slopes(point, -0.01);
  const Index data = jacobian.rows() - point.size();
  const VectorXd here = objective.at(point).head(data);
  std::vector<bool> felt(unknowns.size());
  for (Index i = 0; i < point.size(); ++i) {
    const auto change = [&](double step) {
      return (objective.at(point + step * VectorXd::Unit(point.size(), i)).head(data) - here).norm();
    };
    const double up = change(0.4);
    const double down = change(-0.4);
    felt[i] = std::max(up, down) > 0.2;
    jacobian.col(i) = (jacobian.col(i) + downward.col(i)) / 2;
    if (std::min(up, down) < std::min(1.0, std::max(up, down) / 5)) jacobian.col(i).head(data).setZero();
  }
  // The guesses must lend no certainty; what is left of the pull only keeps the matrix regular.
  jacobian.bottomRows(point.size()) /= 20;
  const MatrixXd covariance =
      (jacobian.transpose() * jacobian).ldlt().solve(MatrixXd::Identity(point.size(), point.size()));
  const VectorXd deviations = covariance.diagonal().cwiseSqrt();
  std::vector<Uncertainty> all;
  for (Index i = 0; i < point.size(); ++i) {
    const VectorXd correlations = covariance.col(i).cwiseQuotient(deviations) / deviations[i];
    const bool settled = 1.96 * deviations[i] < std::log(1.5);
    all.push_back({deviations[i], felt[i], settled, {correlations.begin(), correlations.end()}});
  }
  return all;
}

}  // namespace joulecast
