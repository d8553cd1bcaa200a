#include "calib/fit/fit.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <random>
#include <set>

#include "calib/fit/least_squares.hpp"
#include "calib/fit/measurements.hpp"
#include "calib/fit/programs.hpp"
#include "calib/fit/starting_point.hpp"
#include "kernels/kernel_list.hpp"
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
/// In standard deviations, for each share by which two values are out of order.
constexpr double disorder_penalty = 1000;
constexpr Seconds overhead_probe(5e-6);
/// With fewer kernel runs, a fit can follow them too closely for its misses to tell its error.
constexpr int runs_for_error = 20;

double rounded(double value) { return std::stod(fmt::format("{:.4g}", value)); }

std::optional<Calibration> range_of(std::span<const RunModel> models) {
  std::optional<Calibration> range;
  for (const RunModel& model : models) {
    if (model.run().activity != Activity::kernel) continue;
    const auto [sizes, size] = calibrated_size(model.run().configuration.problem);
    Calibration& so_far = range ? *range : range.emplace();
    for (const auto& [each, value] :
         {std::pair(&so_far.ranks, model.run().configuration.ranks), {&(so_far.*sizes), size}})
      *each = {each->most == 0 ? value : std::min(each->least, value), std::max(each->most, value)};
  }
  return range;
}

/// A fit of one kind of kernel leaves the values of the others, and so their ranges.
Calibration merged(Calibration fresh, const std::optional<Calibration>& of_base) {
  if (!of_base) return fresh;
  if (fresh.n.most == 0 && fresh.sides.most == 0) fresh.ranks = of_base->ranks;
  for (const auto sizes : {&Calibration::n, &Calibration::sides, &Calibration::gpu_sides}) {
    if ((fresh.*sizes).most == 0) fresh.*sizes = (*of_base).*sizes;
  }
  return fresh;
}

/// Values that were derived from others are derived again.
void follow_fallbacks(Platform& platform) {
  for (const Parameter& parameter : parameters_of(platform)) {
    if (parameter.fallback && parameter.key.starts_with("sparse.") &&
        platform.provenance.at(parameter.key).source == parameter.fallback->source)
      parameter.set(platform, parameter.fallback->value(platform));
  }
}

/// Of the runs that feel them. A clock that was measured, and not set, scatters, so clocks count to the nearest 100
/// MHz.
std::set<Throttle> throttles_of(std::span<const RunModel> models) {
  std::set<Throttle> all;
  for (const RunModel& model : models) {
    if (model.run().activity == Activity::ping_pong || model.run().activity == Activity::idle) continue;
    Throttle throttle = model.run().configuration.throttle;
    if (throttle.frequency) throttle.frequency = Hertz(1e8 * std::round(throttle.frequency->value / 1e8));
    all.insert(throttle);
  }
  return all;
}

bool has_any_energy(const MeasuredRun& run) {
  return std::ranges::any_of(energy_parts, [&](auto part) { return (run.energies.*part).has_value(); });
}

/// A standard deviation of the kernels' misses in time or energy, whichever is larger.
void set_model_error(Fit& fit) {
  std::vector<Comparison> kernels = fit.comparisons;
  std::erase_if(kernels, [](const Comparison& each) { return each.run.activity != Activity::kernel; });
  if (std::ssize(kernels) < runs_for_error) return;
  double error = fit.has_energy ? 0.01 : Platform::assumed_model_error;
  for (const ErrorSummary& summary : summarise(kernels)) error = std::max(error, 1.4826 * summary.median);
  fit.platform.model_error = std::min(error, 1.0);
}

/// The values that it solves for are the fitted parameters, then the programs' unknowns.
class Fitter {
 public:
  Fitter(const Platform& base, std::vector<RunModel> models, std::optional<Watts> least_cap, const FitOptions& options)
      : base_(base),
        trial_(base),
        models_(std::move(models)),
        measurements_(models_),
        programs_(models_, base),
        options_(options) {
    // A TDP or a highest clock that is a guess must not slow the measured runs.
    if (is_assumed(base, "socket.tdp")) tdp_ = Watts(parameter_named("socket.tdp").max);
    if (is_assumed(base, "clock.max")) most_clock_ = Hertz(parameter_named("clock.max").max);
    for (const Parameter& parameter : parameters_of(base)) {
      if (!has_evidence_for(parameter)) continue;
      fitted_.push_back(&parameter);
      const double guess = parameter.get(base) > 0
                               ? parameter.get(base)
                               : parameter.max * (parameter.dimension == Dimension::ratio ? 0.05 : 1e-6);
      Unknown& unknown = unknowns_.emplace_back(Unknown{guess, parameter.min, parameter.max});
      if (parameter.evidence == Evidence::throttles) {
        unknown.slack = 0.5;  // physics keeps these exponents within a factor of 2 or so
      } else if (least_cap && (parameter.key == "power.awake" || parameter.key == "power.idle")) {
        unknown.max = std::max(guess, least_cap->value * 0.98);
      }
    }
    unknowns_.insert(unknowns_.end(), programs_.unknowns().begin(), programs_.unknowns().end());
    for (const Unknown& unknown : unknowns_) values_.push_back(unknown.guess);
  }

  [[nodiscard]] bool has_energy() const { return std::ranges::any_of(models_, has_any_energy, &RunModel::run); }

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
    for (const RunModel& model : models_) fit.comparisons.push_back(compare(model, best));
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
    if (const auto range = range_of(models_)) fit.platform.calibrated = merged(*range, base_.calibrated);
    follow_fallbacks(fit.platform);
    programs_.apply(std::span(values_).subspan(fitted_.size()));
    if (is_assumed(base_, "socket.tdp")) raise_tdp(fit.platform);
    set_model_error(fit);
    keep_order(fit.platform);
  }

 private:
  [[nodiscard]] bool has_evidence_for(const Parameter& parameter) const {
    const Evidence evidence = parameter.evidence;
    const auto is_sparse = [](const RunModel& model) {
      const MeasuredRun& run = model.run();
      return run.activity == Activity::kernel && kernel_named(run.configuration.problem.kernel).is_sparse() &&
             !run.drives_gpus();
    };
    if (parameter.key.starts_with("sparse.") && std::ranges::none_of(models_, is_sparse)) return false;
    if (parameter.key.starts_with("programs.")) {
      const Activity probe = parameter.key == "programs.blas_speedup" ? Activity::gemm : Activity::plain_loop;
      return std::ranges::any_of(models_, [&](const RunModel& model) { return model.run().activity == probe; });
    }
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
    const std::set<Throttle> throttles = throttles_of(models_);
    if (evidence == Evidence::throttles) return throttles.size() > 1;
    const auto set_clocks =
        std::ranges::count_if(throttles, [](const Throttle& each) { return each.frequency.has_value(); });
    if (evidence == Evidence::set_clocks) return set_clocks > 0 && set_clocks < std::ssize(throttles);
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
    trial_.clock.max = most_clock_;
    for (std::size_t i = 0; i < fitted_.size(); ++i) fitted_[i]->set(trial_, values[i]);
    programs_.apply(values.subspan(fitted_.size()));
    return trial_;
  }

  const Platform& trial(std::span<const double> values) {
    keep_order(with(values));
    return trial_;
  }

  /// Values out of order cost a penalty. If one were raised to the other, it would have no slope, and stay there.
  Residuals residuals() {
    return [this](std::span<const double> values) {
      const Platform& platform = with(values);
      std::vector<double> all = measurements_.residuals(platform);
      for (const auto& [key, lower_key] : orderings()) {
        const double upper = parameter_named(key).get(platform);
        const double lower = parameter_named(lower_key).get(platform);
        all.push_back(lower > upper ? disorder_penalty * (1 - upper / lower) : 0);
      }
      return all;
    };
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
      for (std::size_t i = 0; i < fitted_.size() && start > 1; ++i) {
        const double factor = std::pow(8, static_cast<double>(engine()) / 0x1p32 - 0.8);
        const Dimension dimension = fitted_[i]->dimension;
        const bool is_rate = dimension == Dimension::flop_rate || dimension == Dimension::bandwidth;
        if (fitted_[i]->evidence == Evidence::run_time && (is_rate || dimension == Dimension::size))
          values[i] *= factor;
      }
      Minimum found{values, 0};
      for (const double scatter : {0.3, 0.05}) {
        if (start == 1 && scatter > 0.05) continue;
        measurements_.assume_scatter(scatter);
        found = minimise(unknowns_, residuals(), found.values);
      }
      if (!best || found.cost < best->cost) best = found;
    }
    values_ = best.value_or(Minimum()).values;
    refine();
  }

  void refine() {
    for (int turn = 0; turn < 2; ++turn) {
      measurements_.estimate_scatter(trial(values_), values_.size());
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
    for (std::size_t j = 0; j < fitted_.size(); ++j) {
      if (j != i && !doubts[j].settled && std::abs(doubts[i].correlations[j]) > 0.3)
        partners.push_back(fitted_[j]->key);
    }
    if (partners.empty()) return {Standing::assumed, "agrees with the runs, which do not pin it down"};
    return {Standing::assumed,
            fmt::format("agrees with the runs, which cannot separate it from {}", fmt::join(partners, ", "))};
  }

  void raise_tdp(Platform& platform) const {
    Platform unbounded = platform;
    unbounded.socket.tdp = tdp_;
    for (const RunModel& model : models_) {
      const Watts drawn =
          std::min(model.busiest_package(unbounded), model.run().configuration.throttle.power_cap.value_or(tdp_));
      if (drawn <= platform.socket.tdp) continue;
      platform.socket.tdp = Watts(std::ceil(drawn.value));
      platform.provenance["socket.tdp"].source = "raised so that it slows none of the measured runs";
    }
  }

  const Platform& base_;
  Platform trial_;
  Watts tdp_ = base_.socket.tdp;
  Hertz most_clock_ = base_.clock.max;
  std::vector<RunModel> models_;
  Measurements measurements_;
  Programs programs_;
  const FitOptions& options_;
  std::vector<const Parameter*> fitted_;
  std::vector<Unknown> unknowns_;
  std::vector<double> values_;
};

}  // namespace

Fit fit_platform(const Platform& base, const std::vector<MeasuredRun>& runs, const FitOptions& options) {
  Fit fit;
  const Platform start = starting_point(base, runs);
  std::vector<RunModel> models;
  int kernels = 0;
  std::vector<Repeats> groups = usable_repeats(runs, options.allow_busy, fit.omissions);
  std::erase_if(groups, [&](const Repeats& repeats) {
    // Without power, the clock under a cap is a guess, whose error would pass into the rates.
    const bool is_blind =
        repeats.front().configuration.throttle.power_cap && std::ranges::none_of(repeats, has_any_energy);
    if (!is_blind && std::ranges::none_of(repeats, is_counted_under_cap)) return false;
    fit.omissions["under a cap, at a clock that cannot be told"] += static_cast<int>(repeats.size());
    return true;
  });
  for (auto& series : take_series(groups, 2, fit.omissions)) std::ranges::move(series, std::back_inserter(groups));
  for (const Repeats& repeats : groups) {
    const MeasuredRun& run = models.emplace_back(typical_run(repeats, fit.omissions), start).run();
    if (run.activity == Activity::kernel && ++kernels > most_configurations) {
      throw InputError(run.place, fmt::format("over the limit of {} kernel configurations in a fit; use fewer",
                                              most_configurations));
    }
  }
  fit.configurations = static_cast<int>(models.size());
  Fitter fitter(start, std::move(models), tightest_cap(runs), options);
  fit.has_energy = fitter.has_energy();
  if (fit.configurations > 0) fitter.solve();
  fitter.conclude(fit);
  if (fit.measured.empty() && fit.unsettled.empty()) {
    throw InputError(options.source, fmt::format("nothing to fit; {}", describe(fit.omissions, runs.size())));
  }
  return fit;
}

}  // namespace joulecast
