#include "sim/sweep/choice.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include <fmt/format.h>

#include "sim/io/option_keys.hpp"
#include "sim/io/values.hpp"
#include "sim/model/feasibility.hpp"

namespace joulecast {
namespace {

/// Differences of a few millionths are rounding, as between no cap and one that does not bind.
double level(double value) { return std::round(1e5 * std::log(value)); }

Merit& merit_of(Result& result) { return result.merit ? *result.merit : result.merit.emplace(); }

void mark_pareto_front(std::span<Result> results, std::vector<std::size_t> rows) {
  const auto point = [&](std::size_t row) {
    return std::pair(level(results[row].cost().time.value), level(results[row].cost().wall.value));
  };
  std::ranges::sort(rows, {}, point);
  auto last_on_front = point(rows.front());
  for (const std::size_t row : rows) {
    if (point(row).second < last_on_front.second) last_on_front = point(row);
    merit_of(results[row]).pareto = point(row) == last_on_front;
  }
}

void pick(Choice& choice, std::span<Result> results, const Goal& goal) {
  for (const std::size_t row : choice.rows) {
    Merit& merit = merit_of(results[row]);
    merit.within_limits = within_limits(goal.limits, results[row], choice.fastest_time);
    if (!merit.within_limits) continue;
    if (!choice.best) {
      choice.best = row;
      choice.margin = tie_margin(goal.objective, results[row]);
      merit.recommended = true;
      continue;
    }
    const double least = score(goal.objective, results[*choice.best].cost());
    merit.tied = score(goal.objective, results[row].cost()) < least * (1 + choice.margin);
    if (merit.tied) choice.ties.push_back(row);
  }
}

}  // namespace

ProblemKey ProblemKey::of(const Case& asked) {
  const Problem& problem = asked.configuration.problem;
  const KernelName& kernel = kernel_named(problem.kernel);
  ProblemKey key{kernel.task, problem.precision, problem.n, "", problem.n_per_rank};
  if (!kernel.is_sparse()) return key;
  const std::optional<int> iterations = problem.sparse.iterations;
  // So many iterations of cg are another job than as many of pcg.
  std::string job = fmt::format("A solve to {:g} of", problem.sparse.tolerance);
  if (iterations) job = fmt::format("{} of {} on", counted(*iterations, "iteration"), problem.kernel);
  if (kernel.task == Task::sparse_product) job = counted(iterations.value_or(default_products), "product") + " with";
  key.sparse = fmt::format("{} {}", job, system_in_words(problem));
  return key;
}

const Result* find_figures(const Simulated& simulated, const Case& asked) {
  const auto found = simulated.find(asked);
  return found != simulated.end() && found->second.prediction ? &found->second : nullptr;
}

Case plain_case(const Case& asked) {
  Case plain = asked.unthrottled();
  plain.configuration.placement = full_placement(*asked.platform, asked.configuration.problem.sparse.device);
  plain.configuration.problem.tuning.dvfs = Dvfs::none;
  drop_idle_options(plain.configuration.problem);
  return plain;
}

double tie_margin(Objective objective, const Result& best) {
  const double model_error = best.asked.platform->model_error.value_or(Platform::assumed_model_error);
  // An error in time is one in energy too, so it counts twice in their product.
  return std::hypot(model_error, best.predicted().sampling_error) * (objective == Objective::edp ? 2 : 1);
}

std::tuple<double, double, bool> preference(Objective objective, const Cost& cost, const Throttle& throttle) {
  return {level(score(objective, cost)), level(cost.wall.value), throttle.is_set()};
}

bool within_limits(const Limits& limits, const Result& result, Seconds fastest_time) {
  return limits.allow_time(result.cost().time, fastest_time) &&
         (!limits.power || result.peak_at_plug() <= *limits.power);
}

std::vector<Choice> choose(std::span<Result> results, const Simulated& simulated, const Goal& goal) {
  std::map<ProblemKey, std::vector<std::size_t>> problems;
  std::set<ProblemKey> searched;
  for (std::size_t row = 0; row < results.size(); ++row) {
    if (results[row].prediction) problems[ProblemKey::of(results[row].asked)].push_back(row);
    if (results[row].skipped()) searched.insert(ProblemKey::of(results[row].asked));
  }
  std::map<ProblemKey, Seconds> fastest;
  for (const auto& [asked, result] : simulated) {
    if (!result.prediction) continue;
    Seconds& time = fastest.try_emplace(ProblemKey::of(asked), result.cost().time).first->second;
    time = std::min(time, result.cost().time);
  }
  std::vector<Choice> choices;
  for (const auto& [problem, rows] : problems) {
    Choice& choice = choices.emplace_back(Choice{problem, rows, fastest.at(problem)});
    choice.has_skipped = searched.contains(problem);
    std::ranges::stable_sort(choice.rows, {}, [&](std::size_t row) {
      return preference(goal.objective, results[row].cost(), results[row].asked.configuration.throttle);
    });
    mark_pareto_front(results, rows);
    pick(choice, results, goal);
  }
  return choices;
}

}  // namespace joulecast
