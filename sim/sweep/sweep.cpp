#include "sim/sweep/sweep.hpp"

#include <fmt/core.h>
#include <sched.h>

#include <algorithm>
#include <cstring>
#include <nlohmann/json.hpp>

#include "sim/io/files.hpp"
#include "sim/io/input_error.hpp"
#include "sim/io/prediction_json.hpp"
#include "sim/io/smpi_files.hpp"
#include "sim/io/values.hpp"
#include "sim/model/feasibility.hpp"
#include "sim/sweep/process_pool.hpp"

namespace joulecast {
namespace {

std::vector<std::string> worker_command(const Case& asked, Fidelity fidelity) {
  const Configuration& run = asked.configuration;
  const Problem& problem = run.problem;
  std::vector<std::string> command = {program_folder() / "joulecast-worker",
                                      std::to_string(run.ranks),
                                      problem.kernel,
                                      fmt::format("--n={}", problem.n),
                                      fmt::format("--block={}", problem.block),
                                      "--grid=" + to_text(problem.grid),
                                      "--precision=" + to_text(problem.precision),
                                      "--fidelity=" + to_text(fidelity),
                                      "--format=json"};
  if (const auto& cap = run.throttle.power_cap) command.push_back(fmt::format("--power-cap={}W", cap->value));
  if (const auto& clock = run.throttle.frequency) command.push_back(fmt::format("--frequency={}Hz", clock->value));
  return command;
}

void read_answer(const ProcessPool::Exit& exit, Result& result) {
  const auto answer = nlohmann::ordered_json::parse(exit.output, nullptr, false);
  result.status = answer.contains("status") ? answer["status"].get<std::string>() : "failed: " + cause_of_failure(exit);
  if (result.status == "ok") result.prediction = prediction_from_json(answer);
  if (result.failed()) result.log = exit.output + exit.errors;
}

/// In proportion to a worker's time, roughly. Sampling takes about as long for any n.
double effort(const Configuration& run, Fidelity fidelity) {
  const double n = run.problem.n;
  if (fidelity == Fidelity::sampled) return 500.0 + run.ranks;
  return 1e4 + n * run.ranks + (fidelity == Fidelity::execute ? 1e-5 * n * n * n : 0);
}

}  // namespace

std::string cause_of_failure(const ProcessPool::Exit& exit) {
  if (exit.signal == SIGKILL) return "the worker was killed; if memory ran out, lower --jobs";
  if (exit.signal != 0) return fmt::format("the worker crashed ({})", strsignal(exit.signal));
  constexpr std::string_view prefix = "joulecast: ";
  const std::size_t start = exit.errors.rfind(prefix);
  if (start == std::string::npos) return fmt::format("the worker ended with status {}", exit.status);
  const std::string_view message = std::string_view(exit.errors).substr(start + prefix.size());
  return printable(message.substr(0, message.find('\n')));
}

int usable_cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

SweepOutcome run_sweep(const std::vector<Case>& cases, Fidelity fidelity, int jobs,
                       const std::function<void(const Result&)>& keep,
                       const std::function<void(const Progress&)>& show) {
  double total_effort = 0;
  for (const Case& each : cases) total_effort += effort(each.configuration, fidelity);
  std::vector<Result> results;
  double effort_done = 0;
  const auto finish = [&](Result result) {
    (result.prediction ? effort_done : total_effort) +=
        effort(result.asked.configuration, fidelity) * (result.prediction ? 1 : -1);
    keep(results.emplace_back(std::move(result)));
  };

  ProcessPool pool;
  for (std::size_t next = 0; results.size() < cases.size() && pool.interruption() == 0;) {
    for (; next < cases.size() && std::cmp_less(pool.running(), jobs); ++next) {
      const Case& asked = cases[next];
      const Configuration& run = asked.configuration;
      if (const auto reason = infeasibility(*asked.platform, run.ranks, run.placement, run.throttle)) {
        finish({next, asked, fidelity, *reason});
      } else {
        pool.start(next, worker_command(asked, fidelity), platform_xml(*asked.platform, run.placement, run.ranks));
      }
    }
    if (pool.running() == 0) break;
    for (const ProcessPool::Exit& exit : pool.wait(std::chrono::milliseconds(250))) {
      // A signal to the whole process group is no failure of the worker that it also ended.
      if (exit.signal != 0 && exit.signal == pool.interruption()) continue;
      Result result{exit.id, cases[exit.id], fidelity, ""};
      read_answer(exit, result);
      finish(std::move(result));
    }
    show({results.size(), cases.size(), effort_done / std::max(total_effort, 1.0)});
  }
  std::ranges::sort(results, {}, &Result::index);
  mark_pareto_front(results);
  return {std::move(results), pool.interruption()};
}

}  // namespace joulecast
