#include "calib/fit/measurements.hpp"

#include <algorithm>
#include <cmath>

namespace joulecast {
namespace {

/// A duration between two stamps that are each rounded to a step deviates by step / sqrt(6).
double rounding_of(Seconds resolution, Seconds duration) { return resolution / duration / std::sqrt(6.0); }

/// The root of Cauchy's loss, with the sign kept.
double tempered(double deviations, double scale) {
  return std::copysign(scale * std::sqrt(std::log1p(std::pow(deviations / scale, 2))), deviations);
}

}  // namespace

std::vector<Measurements::Miss> Measurements::misses(const Platform& platform) const {
  std::vector<Miss> all;
  for (const RunModel& model : models_) {
    const MeasuredRun& run = model.run();
    const RunModel::Forecast forecast = model.forecast(platform);
    if (model.predicts_time()) {
      all.push_back({run.activity == Activity::ping_pong ? ping_pong : run_time, std::log(run.time / forecast.time),
                     rounding_of(run.time_resolution, run.time)});
    }
    // Over the measured window, so that a slow run, which polls for longer, still tells the truth about power.
    const Energies predicted = model.energies(platform, forecast, run.window);
    for (int kind = first_energy; const auto part : energy_parts) {
      if (const auto measured = run.energies.*part) {
        const Joules positive = std::max((predicted.*part).value_or(Joules()), *measured * 1e-6);
        all.push_back({kind, std::log(*measured / positive), rounding_of(run.window_resolution, run.window)});
      }
      ++kind;
    }
  }
  return all;
}

std::vector<double> Measurements::residuals(const Platform& platform) const {
  std::vector<double> all;
  for (const Miss& miss : misses(platform)) {
    // Much can slow a run, and nothing can speed it up.
    const bool is_fast = miss.kind < first_energy && miss.logarithm < 0;
    all.push_back(tempered(miss.logarithm / std::hypot(scatter_.at(miss.kind), miss.rounding), is_fast ? 5 : 2.5));
  }
  return all;
}

std::array<std::vector<Measurements::Miss>, Measurements::kinds> Measurements::misses_by_kind(
    const Platform& platform) const {
  std::array<std::vector<Miss>, kinds> groups;
  for (const Miss& miss : misses(platform)) groups.at(miss.kind).push_back(miss);
  for (auto& some : groups) std::ranges::sort(some, {}, [](const Miss& miss) { return std::abs(miss.logarithm); });
  return groups;
}

void Measurements::estimate_scatter(const Platform& platform, std::size_t fitted) {
  for (int kind = 0; const std::vector<Miss>& some : misses_by_kind(platform)) {
    // The scatter that, with its rounding, would make each miss a median one.
    std::vector<double> implied;
    implied.reserve(some.size());
    for (const Miss& miss : some) {
      implied.push_back(std::sqrt(std::max(0.0, std::pow(1.4826 * miss.logarithm, 2) - std::pow(miss.rounding, 2))));
    }
    std::ranges::sort(implied);
    if (!some.empty()) {
      // The fit can bring about as many misses to zero as it has values for this kind, and few misses prove little.
      const std::size_t explained = std::min((some.size() - 1) / 2, fitted / 3);
      scatter_.at(kind) = std::max({implied[(explained + some.size()) / 2], 0.01, 0.1 / std::sqrt(some.size())});
    }
    ++kind;
  }
}

std::vector<std::pair<std::string, double>> Measurements::median_misses(const Platform& platform) const {
  constexpr std::array<const char*, kinds> names = {
      "run time", "ping-pong time", "package power", "DRAM power", "package and DRAM power", "wall power", "GPU power"};
  std::vector<std::pair<std::string, double>> medians;
  for (int kind = 0; const std::vector<Miss>& some : misses_by_kind(platform)) {
    if (!some.empty()) medians.emplace_back(names.at(kind), std::expm1(std::abs(some[some.size() / 2].logarithm)));
    ++kind;
  }
  return medians;
}

}  // namespace joulecast
