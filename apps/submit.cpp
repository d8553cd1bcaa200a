// joulecast submit
#include <fmt/format.h>
#include <fmt/ostream.h>

#include <chrono>
#include <cmath>
#include <iomanip>

#include "apps/advice.hpp"
#include "apps/commands.hpp"
#include "apps/exit_status.hpp"
#include "apps/progress_bar.hpp"
#include "apps/schedule_summary.hpp"
#include "apps/slurm_lines.hpp"
#include "calib/fit/slurm.hpp"
#include "sim/model/feasibility.hpp"
#include "sim/schedule/best_start.hpp"
#include "sim/schedule/profiles.hpp"
#include "sim/sweep/product.hpp"

namespace joulecast {
namespace {

/// The ways to run the job, and for each node count what to ask Slurm for.
struct Candidates {
  std::vector<Shape> shapes;
  std::map<int, std::vector<std::string>> options;
};

std::size_t chosen_job(const std::vector<KernelJob>& jobs, const SubmitOptions& options) {
  std::vector<std::string> names(jobs.size());
  std::ranges::transform(jobs, names.begin(), &KernelJob::name);
  if (jobs.empty()) {
    throw InputError(
        options.scenario.string(),
        R"(describes no job to submit; give --nodes and --time, or a line like "jobs: {kernel: pdgemm, n: 20000, nodes: [1, 2, 4]}")");
  }
  if (!options.job && jobs.size() > 1) {
    throw InputError(options.scenario.string(),
                     printable(fmt::format("has several jobs; give --job with one of: {}", fmt::join(names, ", "))));
  }
  const auto found = std::ranges::find(names, options.job.value_or(names.front()));
  if (found == names.end()) throw InputError("--job", printable(unknown("job", options.job.value_or(""), names)));
  return found - names.begin();
}

Candidates candidates_of(ScheduleScenario scenario, const Setup& setup, const SubmitOptions& options) {
  std::vector<KernelJob>& jobs = scenario.jobs.at(setup.platform.get()).kernels;
  jobs = options.time ? std::vector<KernelJob>() : std::vector{jobs[chosen_job(jobs, options)]};
  if (options.nodes && !jobs.empty()) {
    jobs.front().nodes = {*options.nodes};
    jobs.front().ranks = 0;
  }
  scenario.rows = {setup.baseline()};
  StagedProgress progress;
  const Profiles profiles = profile_jobs(scenario, Fidelity::sampled, progress.workers({})).begin()->second;
  const auto minutes = [](Seconds limit) {
    return fmt::format("--time={:.0f}", std::max(1.0, std::ceil(limit / minute)));
  };
  Candidates all;
  std::string reason = "it is wider than the cluster, or over the power budget";
  if (options.time) {
    const int nodes = options.nodes.value_or(1);
    all = {{{nodes, *options.time, profiles.trace.loaded}}, {{nodes, {minutes(*options.time)}}}};
  } else {
    all.shapes = profiles.kernels.front().shapes;
    for (const auto& [nodes, result] : profiles.kernels.front().runs) {
      if (!result.prediction && all.shapes.empty()) reason = result.status;
      if (!result.prediction) continue;
      all.options[nodes] = {fmt::format("--ntasks={}", result.asked.configuration.ranks),
                            minutes(jobs.front().time_limit.value_or(time_limit_for(result.cost().time)))};
    }
  }
  const Cluster cluster = scenario.cluster(setup);
  for (Shape& shape : all.shapes) shape.power = setup.job_power.watts.value_or(shape.power);
  std::erase_if(all.shapes, [&](const Shape& shape) { return !admits(cluster, shape.nodes, shape.power); });
  if (all.shapes.empty()) throw InputError(scenario.place("jobs"), "the job cannot run: " + reason);
  return all;
}

/// The first row that moves work; where the scenario names no policy, one for its signal.
Setup chosen_setup(const ScheduleScenario& scenario) {
  const auto found = std::ranges::find_if(
      scenario.rows, [](const Setup& row) { return row.policy != nullptr && row.policy->moves_work(); });
  Setup setup = found == scenario.rows.end() ? scenario.rows.front() : *found;
  if (setup.policy == nullptr) {
    Aim aim = scenario.windows ? Aim::windows : Aim::none;
    if (setup.price) aim = Aim::cost;
    if (setup.carbon) aim = Aim::carbon;
    setup.policy = &*std::ranges::find(policy_kinds, aim, &PolicyKind::aim);
  }
  if (setup.policy->moves_work()) check_policy(scenario, setup);
  return setup;
}

/// sbatch reads a date by its own TZ, and cannot tell the two hours apart when clocks go back.
std::string begin_option(Instant begin, Instant now) {
  const TimeZone local = cctz::local_time_zone();
  const Moments moments = moments_of(clock_at(begin, local), local);
  if (begin == now) return "--begin=now";
  if (moments.first != moments.second) return fmt::format("--begin=now+{:.0f}", (begin - now).value);
  return "--begin=" + to_text(begin, local, "%FT%T");
}

std::string explanation(const StartAdvice& advice, const Setup& setup, const std::string& when) {
  const auto& [shape, delay, cost] = advice.best;
  std::string text = fmt::format("{} for about {}, {}", counted(shape.nodes, "node"), duration_text(shape.time), when);
  if (std::isnan(cost)) return text + "; the job would outlast the forecast.";
  if (!setup.policy->moves_work()) return text + ".";
  const auto amount = [&](double value) {
    if (setup.policy->aim == Aim::windows) return energy_text(Joules(value)) + " outside the green windows";
    return setup.policy->aim == Aim::carbon ? carbon_text(value) + " of CO2"
                                            : money_text(value, setup.price->label().currency);
  };
  text += ". Predicted: " + amount(cost);
  if (advice.at_once && delay > Seconds())
    text += fmt::format(", against {} if it started at once", amount(advice.at_once->cost));
  return text + ".";
}

}  // namespace

int submit(const SubmitOptions& options) {
  if (options.command.empty())
    throw InputError("submit", "no command; put it after --, as in: joulecast submit job.yaml -- srun ./solver");
  const YamlValue root = YamlValue::load(options.scenario);
  if (kind_of(root) != ScenarioKind::schedule)
    root.fail(R"(submit needs a scenario with "kind: schedule"; docs/submit.md has one)");
  const ScheduleScenario scenario = read_schedule(root, options.scenario.parent_path(), Purpose::submit);
  const Setup setup = chosen_setup(scenario);
  const Candidates candidates = candidates_of(scenario, setup, options);

  const Instant now{
      Seconds(std::floor(std::chrono::duration<double>(std::chrono::system_clock::now().time_since_epoch()).count()))};
  Instant earliest = std::max(now, setup.start.value_or(now));
  if (options.at) earliest = located("--at", [&] { return parse_instant(*options.at, scenario.zone); });
  if (earliest < now && !options.dry_run)
    throw InputError("--at", "that time has passed; add --dry-run to see the choice for it");
  const StartAdvice advice = best_start(scenario, setup, candidates.shapes, earliest);
  const Instant begin = earliest + Seconds(std::round(advice.best.delay.value));

  std::vector<std::string> requests = {"--job-name=joulecast", fmt::format("--nodes={}", advice.best.shape.nodes),
                                       "--exclusive"};
  requests.append_range(candidates.options.at(advice.best.shape.nodes));
  requests.push_back(begin_option(begin, now));
  for (const std::string& option : options.sbatch_options) {
    if (!option.starts_with('-') || printable(option) != option)
      throw InputError("--sbatch", in_quotes(option) + " is not an option such as --partition=debug");
    const bool needs_quotes = option.find_first_of(" #'\"\\") != std::string::npos;
    requests.push_back(needs_quotes ? fmt::format("{}", fmt::streamed(std::quoted(option))) : option);
  }
  const std::string script = batch_script(requests, options.command);
  say(explanation(advice, setup, begin == now ? "from now" : "from " + to_text(begin, scenario.zone)));
  if (const SignalPointer signal = scenario.brief(setup).forecast.signal; setup.policy->plans()) {
    const Seconds length = advice.best.shape.time;
    if (std::isnan(signal->over(begin, {}, length).mean({}, length)))
      say(signal->label().name + " does not reach that far, so its last day stands for those to come.");
  }
  if (setup.power_cap) say(R"(Slurm does not set the cap; put "joulecast throttle" into the command for that.)");
  if (options.dry_run) {
    fmt::print("{}", script);
    return 0;
  }
  const ProcessPool::Exit exit = run_to_end({"sbatch", begin_option(begin, now)}, script);
  fmt::print("{}", exit.output);
  fmt::print(stderr, "{}", exit.errors);
  if (exit.signal == 0 && exit.status == 0) return 0;
  say("joulecast: sbatch failed, and nothing was submitted; --dry-run prints the script");
  return exit_failed;
}

}  // namespace joulecast
