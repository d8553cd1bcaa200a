#include "apps/advice.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "apps/slurm_lines.hpp"
#include "kernels/kernel_list.hpp"
#include "sim/io/input_error.hpp"
#include "sim/io/option_keys.hpp"
#include "sim/io/values.hpp"
#include "sim/model/feasibility.hpp"
#include "sim/model/parameters.hpp"

namespace joulecast {
namespace {

std::string in_words(Objective objective) {
  constexpr std::array names = {"energy at the plug", "energy of packages, DRAM and GPUs", "time",
                                "energy-delay product"};
  return names.at(std::to_underlying(objective));
}

std::string in_words(const Goal& goal) {
  std::vector<std::string> limits;
  if (const auto& time = goal.limits.time) limits.push_back(format_quantity(time->value, Dimension::time));
  if (const auto& power = goal.limits.power)
    limits.push_back(format_quantity(power->value, Dimension::power) + " at the plug");
  if (const auto& share = goal.limits.slowdown) limits.push_back(fmt::format("a slowdown of {:g} %", 100 * *share));
  return fmt::format("least {}{}{}", in_words(goal.objective), limits.empty() ? "" : ", within ",
                     fmt::join(limits, " and "));
}

std::string in_words(const Throttle& throttle) {
  const std::string cap =
      throttle.power_cap ? fmt::format("a cap of {} a socket", to_text(*throttle.power_cap)) : "no cap";
  return throttle.frequency ? fmt::format("{} and a clock of {}", cap, to_text(*throttle.frequency)) : cap;
}

bool has_dvfs(const Result& result) { return result.asked.configuration.problem.tuning.dvfs != Dvfs::none; }

bool has_several_platforms(const Study& study) {
  return study.results.front().asked.platform != study.results.back().asked.platform;
}

std::string in_words(const Study& study, const Case& asked) {
  const Configuration& run = asked.configuration;
  const Problem& problem = run.problem;
  std::string text = problem.kernel;
  std::vector<std::string> phrases = option_phrases(problem);
  // The question has named the system.
  std::erase_if(
      phrases, [](const std::string& phrase) { return phrase.starts_with("matrix") || phrase.starts_with("stencil"); });
  if (!phrases.empty()) text += fmt::format(" ({})", fmt::join(phrases, ", "));
  if (problem.block != default_block) text += fmt::format(" with blocks of {}", problem.block);
  text += " on " + counted(run.ranks, "rank");
  if (!has_usual_grid(problem)) text += fmt::format(" in a {} grid", to_text(problem.grid));
  Throttle throttle = run.throttle;
  if (throttle.power_cap >= asked.platform->socket.tdp) throttle.power_cap.reset();
  return fmt::format("{}, placed {} on {}{}, with {}", text, to_text(run.placement),
                     counted(nodes_needed(run.ranks, run.placement), "node"),
                     has_several_platforms(study) ? " of " + asked.platform->name : "",
                     problem.sparse.gpu_power_cap && !throttle.is_set() ? "no cap on the sockets" : in_words(throttle));
}

std::string in_words(Objective objective, const Cost& cost) {
  const bool is_for_parts = objective == Objective::energy;
  return fmt::format("{} and {} {}", format_quantity(cost.time.value, Dimension::time, 3),
                     format_quantity((is_for_parts ? cost.energy : cost.wall).value, Dimension::energy, 3),
                     is_for_parts ? "in packages, DRAM and GPUs" : "at the plug");
}

/// As in "9.1 % less energy at the plug and 4.0 % more time".
std::string compared(Objective objective, const Cost& cost, const Cost& plain, bool is_mix = false) {
  const auto change = [&](Objective what) {
    const double share = score(what, cost) / score(what, plain) - 1;
    const std::string name = what == Objective::time && is_mix ? "node time" : in_words(what);
    if (std::abs(share) < 0.0005) return "no more " + name;
    return fmt::format("{:.1f} % {} {}", 100 * std::abs(share), share < 0 ? "less" : "more", name);
  };
  return fmt::format("{} and {}", change(objective),
                     change(objective == Objective::time ? Objective::wall : Objective::time));
}

/// The end of a sentence that has compared the best row with the plain way.
std::string verdict(Objective objective, const Cost& best, const Cost& plain, double margin) {
  const double ratio = score(objective, plain) / score(objective, best);
  if (ratio >= 1 + margin) return "";
  if (ratio * (1 + margin) < 1) return ", so the plain way is better, unless it breaks a limit";
  return fmt::format(", which is a tie within the model's error of {:.1f} %", 100 * margin);
}

std::string ties_remark(const Study& study, const Choice& choice) {
  // Where time is the goal, what sets the leaders apart is their energy.
  const bool is_for_time = study.goal.objective == Objective::time;
  const Result& other = study.results[std::ranges::min(choice.ties, {}, [&](std::size_t row) {
    const Result& each = study.results[row];
    return preference(is_for_time ? Objective::wall : Objective::time, each.cost(), each.asked.configuration.throttle);
  })];
  const std::string which = is_for_time ? "the most frugal of them" : "the fastest of them";
  return fmt::format("Within the model's error of {:.1f} %, it ties with {}; {} is {} ({}).", 100 * choice.margin,
                     counted(choice.ties.size(), "other row"), choice.ties.size() == 1 ? "that" : which,
                     in_words(study, other.asked), in_words(study.goal.objective, other.cost()));
}

std::string why_none(const Study& study, const Choice& choice) {
  if (choice.has_skipped) return "No configuration meets the limits; a run without --best gives the nearest figures.";
  const auto result = [&](std::size_t row) -> const Result& { return study.results[row]; };
  const Result& fastest =
      result(std::ranges::min(choice.rows, {}, [&](std::size_t row) { return result(row).cost().time; }));
  const Result& leanest =
      result(std::ranges::min(choice.rows, {}, [&](std::size_t row) { return result(row).peak_at_plug(); }));
  std::string text = "No configuration meets the limits: the fastest takes " +
                     format_quantity(fastest.cost().time.value, Dimension::time, 3);
  if (study.goal.limits.slowdown && choice.fastest_time < fastest.cost().time) {
    text += fmt::format(", against {} without cap and set clock",
                        format_quantity(choice.fastest_time.value, Dimension::time, 3));
  }
  if (study.goal.limits.power) {
    text += fmt::format(", and the lowest peak at the plug is {}",
                        format_quantity(leanest.peak_at_plug().value, Dimension::power, 3));
  }
  return text + ".";
}

std::string dvfs_premises(const Platform& platform) {
  const auto value = [&](const char* key) {
    const Parameter& parameter = parameter_named(key);
    return fmt::format("{} ({})", format_quantity(parameter.get(platform), parameter.dimension, 3),
                       to_text(platform.provenance.at(key).standing));
  };
  return fmt::format(
      "DVFS on {} takes messages to be as fast at {} as at the high clock, and core power to follow the clock to the "
      "power of {}. A switch takes {} and {}.",
      platform.name, to_text(platform.clock.min), value("clock.power_exponent"), value("clock.switch_time"),
      value("clock.switch_energy"));
}

std::string fitted_range(const Platform& platform, const std::vector<Result>& results) {
  const auto outside = std::ranges::count_if(results, [&](const Result& each) {
    return each.prediction && each.asked.platform.get() == &platform && each.asked.extrapolated();
  });
  const auto& range = platform.calibrated;
  if (!range || outside == 0) return "";
  std::string sizes;
  for (const auto& [each, name] :
       {std::pair(range->n, "n ="), {range->sides, "sparse sides of"}, {range->gpu_sides, "sides on GPUs of"}}) {
    if (each.most > 0) sizes += fmt::format(" and {} {} to {}", name, each.least, each.most);
  }
  return fmt::format("{} was fitted on {} to {} ranks{}; {} of the rows {} outside that.", platform.name,
                     range->ranks.least, range->ranks.most, sizes, outside, outside == 1 ? "lies" : "lie");
}

void add_sparse_caveats(const std::vector<Result>& results, std::vector<std::string>& all) {
  const auto is_estimated = [](const Result& each) {
    return each.prediction &&
           each.prediction->iterations.value_or(Iterations()).source == Iterations::Source::estimated;
  };
  const auto falls_short = [](const Result& each) {
    return each.prediction && misses_tolerance(each.asked.configuration.problem, each.prediction->residual.value_or(0));
  };
  if (std::ranges::any_of(results, falls_short))
    all.emplace_back("Rounding keeps some residuals above their tolerance.");
  if (std::ranges::any_of(results, is_estimated))
    all.emplace_back(
        R"(Iterations are estimated from real solves on one rank; "iterations" gives a count that you know.)");
  if (std::ranges::any_of(results, [](const Result& each) {
        return each.asked.configuration.problem.sparse.gpu_power_cap.has_value();
      }))
    all.emplace_back("A cap on a GPU is taken to lower no voltage, so its cost in time and energy is an upper bound.");
}

}  // namespace

Advice advise(const Study& study, const Choice& choice) {
  const auto& [task, precision, n, sparse, n_per_rank] = choice.problem;
  const std::string job =
      sparse.empty() ? fmt::format("{} of order {}", task == Task::solve ? "A system" : "A product", n) : sparse;
  Advice advice{fmt::format("{}{}, {} precision: {}", job, n_per_rank > 0 ? " (weak scaling)" : "", to_text(precision),
                            in_words(study.goal)),
                ""};
  if (!choice.best) {
    advice.answer = why_none(study, choice);
    return advice;
  }
  const Result& best = study.results[*choice.best];
  const std::string& file = best.asked.configuration.problem.sparse.matrix;
  advice.answer =
      fmt::format("For {}, run {}: it should take {}", file.empty() ? fmt::format("n = {}", n) : printable(file),
                  in_words(study, best.asked), in_words(study.goal.objective, best.cost()));
  const Result* plain = study.plain(choice);
  if (plain != nullptr && plain->asked != best.asked) {
    advice.answer += fmt::format(", {} than the plain way (all {}, no cap{})",
                                 compared(study.goal.objective, best.cost(), plain->cost()),
                                 best.asked.configuration.problem.sparse.device == Device::gpu ? "GPUs" : "cores",
                                 has_dvfs(best) ? ", no DVFS" : "");
    advice.answer += verdict(study.goal.objective, best.cost(), plain->cost(), choice.margin);
  } else if (plain != nullptr) {
    advice.answer += ", and no row does better than this plain way";
  }
  advice.answer += ".";
  if (!choice.ties.empty()) advice.remarks.push_back(ties_remark(study, choice));
  advice.commands = slurm_lines(best);
  return advice;
}

Advice advise(const Study& study, const MixChoice& mix) {
  std::vector<std::string> shares;
  shares.reserve(study.goal.mix.size());
  for (const auto& [kernel, share] : study.goal.mix) shares.push_back(fmt::format("{:.3g} % {}", 100 * share, kernel));
  Advice advice{
      fmt::format("One setting for {} on {}: {}", fmt::join(shares, ", "), mix.platform->name, in_words(study.goal)),
      ""};
  if (!mix.best) {
    advice.answer = mix.settings.empty()
                        ? "The mix has no answer: one of its kernels has no row that can run."
                        : "No setting suits every job of the mix: one cannot run under it, or breaks a limit.";
    return advice;
  }
  const std::string opening = "For the whole mix" + (has_several_platforms(study) ? " on " + mix.platform->name : "");
  const MixSetting& best = mix.settings[*mix.best];
  advice.answer = opening + ", set no cap: no other setting does better within the limits.";
  if (best.throttle.is_set()) {
    advice.answer = fmt::format("{}, set {}: it should take {} than with nothing set{}.", opening,
                                in_words(best.throttle), compared(study.goal.objective, best.cost, mix.plain, true),
                                verdict(study.goal.objective, best.cost, mix.plain, mix.margin));
    advice.remarks.push_back(fmt::format("No job slows by more than {:.1f} %.", 100 * best.worst_slowdown));
  }
  if (const auto ties = std::ranges::count_if(mix.settings, [](const MixSetting& each) { return each.merit.tied; })) {
    advice.remarks.push_back(
        fmt::format("Within the model's error of {:.1f} %, it ties with {}; mix.csv lists them all.", 100 * mix.margin,
                    counted(ties, "other setting")));
  }
  return advice;
}

std::string advice_text(const Study& study) {
  std::vector<std::string> paragraphs;
  const auto add = [&](const Advice& advice) {
    std::string& text = paragraphs.emplace_back(fmt::format("{}\n  {}\n", advice.question, advice.answer));
    for (const std::string& remark : advice.remarks) text += fmt::format("  {}\n", remark);
    for (std::size_t start = 0; start < advice.commands.size();) {
      const std::size_t end = advice.commands.find('\n', start) + 1;
      text += "    " + advice.commands.substr(start, end - start);
      start = end;
    }
  };
  // Under weak scaling each count of ranks has a problem of its own. Only the largest is shown here, and all in the
  // report.
  const auto ranks_of = [&](const Choice& choice) {
    return study.results[choice.rows.front()].asked.configuration.ranks;
  };
  int most_ranks = 0;
  for (const Choice& choice : study.choices)
    most_ranks = std::max(most_ranks, choice.problem.n_per_rank > 0 ? ranks_of(choice) : 0);
  for (const Choice& choice : study.choices) {
    if (choice.problem.n_per_rank == 0 || (choice.had_a_choice() && ranks_of(choice) == most_ranks))
      add(advise(study, choice));
  }
  for (const MixChoice& mix : study.mixes) add(advise(study, mix));
  return fmt::format("{}", fmt::join(paragraphs, "\n"));
}

std::vector<const Platform*> platforms_of(const std::vector<Result>& results) {
  std::vector<const Platform*> platforms;
  for (const Result& result : results) {
    if (platforms.empty() || platforms.back() != result.asked.platform.get())
      platforms.push_back(result.asked.platform.get());
  }
  return platforms;
}

std::string scope_caveat(bool has_gpus) {
  return fmt::format("Predicted, not measured. Power and energy cover the {} of all nodes; wall is at the plug.",
                     has_gpus ? "packages, DRAM and GPUs" : "packages and DRAM");
}

std::vector<std::string> platform_caveats(const Platform& platform, bool is_throttled) {
  std::vector<std::string> all;
  if (const int assumed = count_values(platform, Standing::assumed); assumed > 0) {
    all.push_back(fmt::format(R"({} of the {} values of {} are assumed; "joulecast platforms" shows which.)", assumed,
                              parameters_of(platform).size(), platform.name));
  }
  if (is_throttled && platform.provenance.at("clock.power_exponent").standing == Standing::assumed)
    all.push_back(
        fmt::format("The response of {} to caps and clocks is assumed, and so is what they save.", platform.name));
  return all;
}

std::vector<std::string> caveats(const std::vector<Result>& results) {
  const bool has_gpus =
      std::ranges::any_of(platforms_of(results), [](const Platform* each) { return each->gpu.per_node > 0; });
  std::vector<std::string> all = {scope_caveat(has_gpus)};
  add_sparse_caveats(results, all);
  if (const auto skipped = std::ranges::count_if(results, &Result::skipped); skipped > 0) {
    all.push_back(fmt::format("The search skipped {} that cannot be the best; the Pareto front is that of the others.",
                              counted(skipped, "row")));
  }
  for (const KernelName& kernel : kernel_names) {
    const auto is_its = [&](const Result& each) { return each.asked.configuration.problem.kernel == kernel.name; };
    if (!kernel.caveat.empty() && std::ranges::any_of(results, is_its))
      all.push_back(fmt::format("{} {}.", kernel.name, kernel.caveat));
  }
  const bool is_throttled =
      std::ranges::any_of(results, [](const Result& each) { return each.asked.configuration.throttle.is_set(); });
  for (const Platform* platform : platforms_of(results)) {
    all.append_range(platform_caveats(*platform, is_throttled));
    if (std::ranges::any_of(results, has_dvfs)) all.push_back(dvfs_premises(*platform));
    if (std::string range = fitted_range(*platform, results); !range.empty()) all.push_back(std::move(range));
  }
  return all;
}

}  // namespace joulecast
