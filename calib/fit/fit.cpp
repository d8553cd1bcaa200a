#include "calib/fit/fit.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <random>

#include "calib/fit/least_squares.hpp"
#include "calib/fit/measurements.hpp"
#include "sim/io/input_error.hpp"
#include "sim/model/feasibility.hpp"
#include "sim/model/messages.hpp"
#include "sim/model/parameters.hpp"

namespace joulecast {
namespace {

constexpr int most_configurations = 2000;
constexpr int starts = 7;
constexpr int most_rounds = 4;
/// Rounds end when simulating moves the predicted times by less than this, in the root mean square.
constexpr double settled_drift = 0.01;
constexpr Seconds overhead_probe(5e-6);

double rounded(double value) { return std::stod(fmt::format("{:.4g}", value)); }

bool is_assumed(const Platform& platform, const std::string& key) {
  return platform.provenance.at(key).standing == Standing::assumed;
}

/// Lets the runs correct what the base only assumes about the size and the clocks of the machine.
Platform widened(Platform platform, const std::vector<MeasuredRun>& runs) {
  const auto adopt = [&](const std::string& key, double value) {
    if (!is_assumed(platform, key) || parameter_named(key).get(platform) == value) return;
    parameter_named(key).set(platform, value);
    platform.provenance[key].source = "the most that a run used";
  };
  const auto at_least = [&](const std::string& key, double value) {
    if (value > parameter_named(key).get(platform)) adopt(key, std::min(value, parameter_named(key).max));
  };
  std::size_t sockets = 0;
  for (const MeasuredRun& run : runs) {
    const Placement& placement = run.configuration.placement;
    if (placement.empty() || run.activity == Activity::ping_pong) continue;
    at_least("socket.cores", std::ranges::max(placement));
    if (const auto clock = run.configuration.throttle.frequency) {
      at_least("clock.max", clock->value);
      for (const char* key : {"dense.turbo", "streaming.turbo"})
        at_least(key, std::min(*clock, platform.clock.max).value);
    }
    if (run.activity == Activity::counted) continue;
    at_least("nodes", run.nodes);
    sockets = std::max(sockets, placement.size());
  }
  if (sockets > 0) adopt("node.sockets", static_cast<double>(sockets));
  return platform;
}

std::optional<Calibration> range_of(std::span<const RunModel> models) {
  std::optional<Calibration> range;
  for (const RunModel& model : models) {
    if (model.run().activity != Activity::kernel) continue;
    const int ranks = model.run().configuration.ranks;
    const int n = model.run().configuration.problem.n;
    const Calibration so_far = range.value_or(Calibration{{ranks, ranks}, {n, n}});
    range = {{std::min(so_far.ranks.least, ranks), std::max(so_far.ranks.most, ranks)},
             {std::min(so_far.n.least, n), std::max(so_far.n.most, n)}};
  }
  return range;
}

class Fitter {
 public:
  Fitter(const Platform& base, std::vector<RunModel> models, const FitOptions& options)
      : base_(base), trial_(base), models_(std::move(models)), measurements_(models_), options_(options) {
    // A TDP that is a guess must not slow runs that were measured without a cap.
    if (is_assumed(base, "socket.tdp")) tdp_ = Watts(parameter_named("socket.tdp").max);
    for (const Parameter& parameter : parameters()) {
      if (!has_evidence_for(parameter)) continue;
      fitted_.push_back(&parameter);
      const double guess = parameter.get(base) > 0
                               ? parameter.get(base)
                               : parameter.max * (parameter.dimension == Dimension::ratio ? 0.05 : 1e-6);
      unknowns_.push_back({guess, parameter.min, parameter.max});
      values_.push_back(guess);
    }
  }

  [[nodiscard]] bool has_energy() const {
    return std::ranges::any_of(models_, [](const RunModel& model) {
      return std::ranges::any_of(energy_parts, [&](auto part) { return (model.run().energies.*part).has_value(); });
    });
  }

  void solve() {
    add_profiles(models_);
    search_widely();
    for (int round = 1; round <= most_rounds && range_of(models_); ++round) {
      const double drift = simulate(round);
      refine();
      if (round > 1 && drift < settled_drift) break;
    }
  }

  void conclude(Fit& fit) {
    fit.scatter = measurements_.median_misses(trial(values_));
    fit.platform = base_;
    const Platform best = trial(values_);
    for (std::size_t i = 0; i < fitted_.size(); ++i) values_[i] = fitted_[i]->get(best);
    // Without the orderings, through which a value that the runs do not feel could push one that they do.
    const auto unordered = [this](std::span<const double> values) { return measurements_.residuals(with(values)); };
    const std::vector<Uncertainty> doubts = uncertainties(unknowns_, unordered, values_);
    for (std::size_t i = 0; i < fitted_.size(); ++i) {
      const std::string& key = fitted_[i]->key;
      if (!doubts[i].felt && std::abs(std::log(values_[i] / unknowns_[i].guess)) < 0.1) continue;
      fitted_[i]->set(fit.platform, rounded(values_[i]));
      fit.platform.provenance[key] = provenance(i, doubts);
      (doubts[i].settled ? fit.measured : fit.unsettled).push_back(key);
    }
    if (const auto range = range_of(models_)) fit.platform.calibrated = range;
    if (is_assumed(base_, "socket.tdp")) raise_tdp(fit.platform);
    keep_order(fit.platform);
  }

 private:
  [[nodiscard]] bool has_evidence_for(const Parameter& parameter) const {
    const Evidence evidence = parameter.evidence;
    const auto is_on_its_link = [&](const RunModel& model) {
      return model.run().activity == Activity::ping_pong &&
             parameter.key.starts_with(link_name(model.run().configuration.placement));
    };
    if (evidence == Evidence::ping_pong) return std::ranges::any_of(models_, is_on_its_link);
    // On one or two nodes, noise would be blamed for all else that slows a full node, and multiplied at scale.
    const auto fills_three_nodes = [&](const RunModel& model) {
      const Configuration& run = model.run().configuration;
      return model.run().activity == Activity::kernel && run.placement == full_placement(base_) &&
             run.ranks >= 3 * ranks_per_node(run.placement);
    };
    if (evidence == Evidence::full_nodes) return std::ranges::any_of(models_, fills_three_nodes);
    return evidence == Evidence::energy ? has_energy() : evidence != Evidence::none;
  }

  /// Raises each value that may not be below another.
  static void keep_order(Platform& platform) {
    while (const auto contradiction = find_contradiction(platform)) {
      parameter_named(contradiction->key).set(platform, parameter_named(contradiction->lower_key).get(platform));
    }
  }

  Platform& with(std::span<const double> values) {
    trial_.socket.tdp = tdp_;
    for (std::size_t i = 0; i < fitted_.size(); ++i) fitted_[i]->set(trial_, values[i]);
    return trial_;
  }

  const Platform& trial(std::span<const double> values) {
    keep_order(with(values));
    return trial_;
  }

  Residuals residuals() {
    return [this](std::span<const double> values) { return measurements_.residuals(trial(values)); };
  }

  /// Time is the longest of several terms, and one that is not the longest has no slope. So the search starts from
  /// several places, with a loose scatter at which nothing is an outlier yet. A few wild rows can lead that astray, so
  /// one start is from the base with a tight scatter.
  void search_widely() {
    std::mt19937 engine(1);  // NOLINT(cert-msc32-c, cert-msc51-cpp): a fit must repeat
    std::optional<Minimum> best;
    for (int start = 0; start < starts; ++start) {
      options_.workers.show("searching", {static_cast<std::size_t>(start), starts, 1.0 * start / starts});
      std::vector<double> values = values_;
      for (std::size_t i = 0; i < values.size() && start > 1; ++i) {
        const double factor = std::pow(8, static_cast<double>(engine()) / 0x1p32 - 0.8);
        const Dimension dimension = fitted_[i]->dimension;
        const bool is_rate = dimension == Dimension::flop_rate || dimension == Dimension::bandwidth;
        if (fitted_[i]->evidence == Evidence::run_time && (is_rate || dimension == Dimension::size))
          values[i] *= factor;
      }
      Minimum found{values, 0};
      for (const double scatter : {0.3, 0.05}) {
        measurements_.assume_scatter(start == 1 ? 0.05 : scatter);
        found = minimise(unknowns_, residuals(), found.values);
      }
      if (!best || found.cost < best->cost) best = found;
    }
    values_ = best.value_or(Minimum()).values;
    refine();
  }

  void refine() {
    for (int turn = 0; turn < 2; ++turn) {
      measurements_.estimate_scatter(trial(values_), fitted_.size());
      values_ = minimise(unknowns_, residuals(), values_).values;
    }
  }

  /// Anchors the models at the present values. Returns how far that moved their times.
  double simulate(int round) {
    Platform platform = trial(values_);
    std::vector<Seconds> before;
    before.reserve(models_.size());
    for (const RunModel& model : models_) before.push_back(model.forecast(platform).time);
    simulate_runs(models_, platform, &RunModel::anchor, options_.workers, fmt::format("round {}", round));
    double squares = 0;
    for (std::size_t i = 0; i < models_.size(); ++i) {
      squares += std::pow(std::log(models_[i].forecast(platform).time / before[i]), 2);
    }
    if (round == 1) {
      platform.message_overhead += overhead_probe;
      simulate_runs(models_, platform, &RunModel::learn_overhead, options_.workers, "messages");
    }
    return std::sqrt(squares / static_cast<double>(models_.size()));
  }

  [[nodiscard]] Provenance provenance(std::size_t i, const std::vector<Uncertainty>& doubts) const {
    if (doubts[i].settled) {
      const double factor = std::exp(1.96 * doubts[i].deviation);
      const auto end = [&](double value) { return rounded(std::clamp(value, unknowns_[i].min, unknowns_[i].max)); };
      return {
          Standing::measured, "fitted to " + options_.source, {{end(values_[i] / factor), end(values_[i] * factor)}}};
    }
    std::vector<std::string> partners;
    for (std::size_t j = 0; j < doubts.size(); ++j) {
      if (j != i && !doubts[j].settled && std::abs(doubts[i].correlations[j]) > 0.3)
        partners.push_back(fitted_[j]->key);
    }
    if (partners.empty()) return {Standing::assumed, "agrees with the runs, which do not pin it down"};
    return {Standing::assumed,
            fmt::format("agrees with the runs, which cannot separate it from {}", fmt::join(partners, ", "))};
  }

  void raise_tdp(Platform& platform) const {
    for (const RunModel& model : models_) {
      const Watts drawn = model.busiest_package(platform);
      if (drawn <= platform.socket.tdp || model.run().configuration.throttle.power_cap) continue;
      platform.socket.tdp = Watts(std::ceil(drawn.value));
      platform.provenance["socket.tdp"].source = "raised so that it slows none of the measured runs";
    }
  }

  const Platform& base_;
  Platform trial_;
  Watts tdp_ = base_.socket.tdp;
  std::vector<RunModel> models_;
  Measurements measurements_;
  const FitOptions& options_;
  std::vector<const Parameter*> fitted_;
  std::vector<Unknown> unknowns_;
  std::vector<double> values_;
};

}  // namespace

Fit fit_platform(const Platform& base, const std::vector<MeasuredRun>& runs, const FitOptions& options) {
  Fit fit;
  const Platform start = widened(base, runs);
  std::vector<RunModel> models;
  int kernels = 0;
  for (const auto& repeats : usable_repeats(runs, options.allow_busy, fit.omissions)) {
    // The clock under a cap follows from values that are not fitted, and their error would pass into those that are.
    if (std::ranges::any_of(repeats, cap_may_bind)) {
      fit.omissions["under a cap that may bind"] += static_cast<int>(repeats.size());
      continue;
    }
    const MeasuredRun& run = models.emplace_back(typical_run(repeats, fit.omissions), start).run();
    if (run.activity == Activity::kernel && ++kernels > most_configurations) {
      throw InputError(run.place, fmt::format("over the limit of {} kernel configurations in a fit; use fewer",
                                              most_configurations));
    }
  }
  fit.configurations = static_cast<int>(models.size());
  Fitter fitter(start, std::move(models), options);
  fit.has_energy = fitter.has_energy();
  if (fit.configurations > 0) fitter.solve();
  fitter.conclude(fit);
  if (fit.measured.empty() && fit.unsettled.empty()) {
    throw InputError(options.source, fmt::format("nothing to fit; {}", describe(fit.omissions, runs.size())));
  }
  return fit;
}

}  // namespace joulecast
