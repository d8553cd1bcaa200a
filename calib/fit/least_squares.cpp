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

/// The pull's standard deviation, in the logarithm.
double slack(const Unknown& unknown) {
  return std::min(1.5, std::log(unknown.max / std::max(unknown.min, 1e-300)) / 4);
}

/// A point holds the logarithm of each value over its guess. The pulls are the last residuals.
class Objective : public Eigen::DenseFunctor<double> {
 public:
  Objective(std::span<const Unknown> unknowns, const Residuals& residuals, std::span<const double> somewhere)
      : DenseFunctor(static_cast<int>(unknowns.size()),
                     static_cast<int>(residuals(somewhere).size() + unknowns.size())),
        unknowns_(unknowns),
        residuals_(residuals) {}

  [[nodiscard]] VectorXd point_of(std::span<const double> values) const {
    VectorXd point(inputs());
    for (Index i = 0; i < point.size(); ++i) point[i] = std::log(values[i] / unknowns_[i].guess);
    return point;
  }

  [[nodiscard]] std::vector<double> values_at(const VectorXd& point) const {
    std::vector<double> all;
    for (Index i = 0; const Unknown& unknown : unknowns_) {
      all.push_back(std::clamp(unknown.guess * std::exp(std::max(-30.0, point[i++])), unknown.min, unknown.max));
    }
    return all;
  }

  [[nodiscard]] VectorXd at(const VectorXd& point) const {
    std::vector<double> all = residuals_(values_at(point));
    for (Index i = 0; i < point.size(); ++i) all.push_back(point[i] / slack(unknowns_[i]));
    return Eigen::Map<VectorXd>(all.data(), values());
  }

  [[nodiscard]] MatrixXd slopes(const VectorXd& point, double step) const {
    const VectorXd here = at(point);
    MatrixXd jacobian(values(), inputs());
    for (Index i = 0; i < point.size(); ++i)
      jacobian.col(i) = (at(point + step * VectorXd::Unit(inputs(), i)) - here) / step;
    return jacobian;
  }

  int operator()(const VectorXd& point, VectorXd& out) const {
    out = at(point);
    return 0;
  }

  int df(const VectorXd& point, MatrixXd& out) const {
    out = slopes(point, 1e-4);
    return 0;
  }

 private:
  std::span<const Unknown> unknowns_;
  const Residuals& residuals_;
};

}  // namespace

Minimum minimise(std::span<const Unknown> unknowns, const Residuals& residuals, std::span<const double> start) {
  Objective objective(unknowns, residuals, start);
  VectorXd point = objective.point_of(start);
  Eigen::LevenbergMarquardt solver(objective);
  solver.setMaxfev(60);
  solver.setFtol(1e-5);
  // The logarithms are alike in scale. A short first step keeps the solver off the flat sides of the model's maxima.
  solver.setExternalScaling(true);
  solver.diag() = VectorXd::Ones(point.size());
  solver.setFactor(1 / std::max(1.0, point.norm()));
  solver.minimize(point);
  return {objective.values_at(point), objective.at(point).squaredNorm()};
}

std::vector<Uncertainty> uncertainties(std::span<const Unknown> unknowns, const Residuals& residuals,
                                       std::span<const double> values) {
  const Objective objective(unknowns, residuals, values);
  const VectorXd point = objective.point_of(values);
  // Where the data bound a value from one side only, it sits at a kink of the model. The gentler side counts.
  MatrixXd jacobian = objective.slopes(point, 0.01);
  const MatrixXd downward = objective.slopes(point, -0.01);
  const Index data = jacobian.rows() - point.size();
  const VectorXd here = objective.at(point).head(data);
  std::vector<bool> felt(unknowns.size());
  for (Index i = 0; i < point.size(); ++i) {
    const auto change = [&](double step) {
      return (objective.at(point + step * VectorXd::Unit(point.size(), i)).head(data) - here).norm();
    };
    felt[i] = std::max(change(0.4), change(-0.4)) > 0.2;
    jacobian.col(i) = (jacobian.col(i) + downward.col(i)) / 2;
    if (std::min(change(0.4), change(-0.4)) < 1) jacobian.col(i).head(data).setZero();
  }
  const MatrixXd covariance =
      (jacobian.transpose() * jacobian).ldlt().solve(MatrixXd::Identity(point.size(), point.size()));
  const VectorXd deviations = covariance.diagonal().cwiseSqrt();
  std::vector<Uncertainty> all;
  for (Index i = 0; i < point.size(); ++i) {
    const VectorXd correlations = covariance.col(i).cwiseQuotient(deviations) / deviations[i];
    const bool settled = 1.96 * deviations[i] < std::log(1.5) && deviations[i] < slack(unknowns[i]) / 3;
    all.push_back({deviations[i], felt[i], settled, {correlations.begin(), correlations.end()}});
  }
  return all;
}

}  // namespace joulecast
