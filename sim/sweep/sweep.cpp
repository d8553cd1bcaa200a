#include "sim/sweep/sweep.hpp"

#include <fmt/core.h>
#include <sched.h>

#include <algorithm>
#include <cstring>
#include <deque>
#include <map>
#include <nlohmann/json.hpp>
#include <sstream>

#include "sim/io/files.hpp"
#include "sim/io/input_error.hpp"
#include "sim/io/option_keys.hpp"
#include "sim/io/prediction_json.hpp"
#include "sim/io/profile_json.hpp"
#include "sim/io/smpi_files.hpp"
#include "sim/io/values.hpp"
#include "sim/model/feasibility.hpp"
#include "sim/sweep/process_pool.hpp"

namespace joulecast {
namespace {

/// Positions of cases that one worker is asked for.
using Batch = std::vector<std::size_t>;

/// Further throttles cost little each, but a worker's rows are kept only when it ends, and it uses one core.
constexpr std::size_t largest_batch = 256;

std::vector<std::string> worker_command(const std::vector<Case>& cases, const Batch& batch, Fidelity fidelity) {
  const Configuration& run = cases[batch.front()].configuration;
  const Problem& problem = run.problem;
  std::vector<std::string> command = {program_folder() / "joulecast-worker",
                                      std::to_string(run.ranks),
                                      problem.kernel,

                                      fmt::format("--block={}", problem.block),
                                      "--grid=" + to_text(problem.grid),
                                      "--precision=" + to_text(problem.precision),
                                      "--fidelity=" + to_text(fidelity),
                                      "--format=json",
                                      "--power-cap=" + cap_word(run.throttle),
                                      "--frequency=" + clock_word(run.throttle)};
  if (problem.sparse.matrix.empty()) command.push_back(fmt::format("--n={}", problem.n));
  command.append_range(option_arguments(problem));
  for (const std::size_t index : std::span(batch).subspan(1)) {
    const Throttle& throttle = cases[index].configuration.throttle;
    command.push_back(fmt::format("--further={}/{}", cap_word(throttle), clock_word(throttle)));
  }
  return command;
}

std::deque<Batch> batches_of(const std::vector<Case>& cases, Fidelity fidelity) {
  std::deque<Batch> batches;
  std::map<Case, Batch*> open;
  for (std::size_t index = 0; index < cases.size(); ++index) {
    Batch*& batch = open[{cases[index].platform, cases[index].configuration.unthrottled()}];
    if (batch == nullptr || batch->size() == largest_batch || fidelity != Fidelity::sampled) {
      batch = &batches.emplace_back();
    }
    batch->push_back(index);
  }
  return batches;
}

/// In proportion to a worker's time, roughly. Sampling takes about as long for any n.
double effort(const Configuration& run, Fidelity fidelity) {
  const double n = run.problem.n;
  if (fidelity == Fidelity::sampled) return 500.0 + run.ranks;
  if (kernel_named(run.problem.kernel).is_sparse())
    return 1e4 + n * (10.0 * run.ranks + (fidelity == Fidelity::execute ? 0.01 * unknowns_of(run.problem) : 0));
  return 1e4 + n * run.ranks + (fidelity == Fidelity::execute ? 1e-5 * n * n * n : 0);
}

class Sweep {
 public:
  Sweep(const std::vector<Case>& cases, Fidelity fidelity, const std::function<void(const Result&)>& keep)
      : cases_(cases), fidelity_(fidelity), keep_(keep), waiting_(batches_of(cases, fidelity)) {
    for (const Case& each : cases) total_effort_ += effort(each.configuration, fidelity);
  }

  int run(int jobs, const std::function<void(const Progress&)>& show, const Veto& veto) {
    while (pool_.interruption() == 0) {
      while (!waiting_.empty() && std::cmp_less(pool_.running(), jobs)) start_next(veto);
      if (pool_.running() == 0) break;
      for (const ProcessPool::Exit& exit : pool_.wait(std::chrono::milliseconds(250))) {
        // A signal to the whole process group is no failure of the worker that it also ended.
        if (exit.signal == 0 || exit.signal != pool_.interruption()) read_answers(exit);
      }
      show({finished_, cases_.size(), effort_done_ / std::max(total_effort_, 1.0)});
    }
    return pool_.interruption();
  }

 private:
  void start_next(const Veto& veto) {
    Batch batch;
    for (const std::size_t index : waiting_.front()) {
      auto reason = infeasibility(*cases_[index].platform, cases_[index].configuration);
      if (!reason && veto) reason = veto(cases_[index]);
      reason ? finish({index, cases_[index], fidelity_, *reason}) : batch.push_back(index);
    }
    waiting_.pop_front();
    if (batch.empty()) return;
    const auto& [platform, run] = cases_[batch.front()];
    pool_.start(started_.size(), worker_command(cases_, batch, fidelity_),
                platform_xml(*platform, run.placement, run.ranks));
    started_.push_back(batch);
  }

  /// A worker prints a line for each throttle; only for the first if it simulated the run whole, or refused it.
  void read_answers(const ProcessPool::Exit& exit) {
    std::istringstream lines(exit.output);
    std::string last_status = "ok";
    for (const std::size_t index : started_[exit.id]) {
      std::string line;
      std::getline(lines, line);
      const auto answer = nlohmann::ordered_json::parse(line, nullptr, false);
      Result result{index, cases_[index], fidelity_, last_status};
      if (answer.contains("status")) {
        result.status = answer["status"];
      } else if (last_status == "ok" && exit.status == 0 && exit.signal == 0 && index != started_[exit.id].front()) {
        waiting_.push_front({index});
        continue;
      } else if (last_status == "ok") {
        result.status = "failed: " + cause_of_failure(exit);
      }
      last_status = result.status;
      if (result.status == "ok") result.prediction = prediction_from_json(answer);
      if (result.failed()) result.log = line + exit.errors;
      finish(result);
    }
  }

  void finish(const Result& result) {
    const double share = effort(result.asked.configuration, fidelity_);
    result.prediction ? effort_done_ += share : total_effort_ -= share;
    ++finished_;
    keep_(result);
  }

  const std::vector<Case>& cases_;
  Fidelity fidelity_;
  const std::function<void(const Result&)>& keep_;
  std::deque<Batch> waiting_;
  std::vector<Batch> started_;  // by a worker's id
  std::size_t finished_ = 0;
  double total_effort_ = 0;
  double effort_done_ = 0;
  ProcessPool pool_;
};

}  // namespace

std::string cause_of_failure(const ProcessPool::Exit& exit) {
  if (exit.signal == SIGKILL) return "the worker was killed; if memory ran out, lower --jobs";
  if (exit.signal != 0) return fmt::format("the worker crashed ({})", strsignal(exit.signal));
  return last_complaint(exit.errors).value_or(fmt::format("the worker ended with status {}", exit.status));
}

std::optional<std::string> last_complaint(std::string_view errors) {
  constexpr std::string_view prefix = "joulecast: ";
  const std::size_t start = errors.rfind(prefix);
  if (start == std::string::npos) return std::nullopt;
  const std::string_view message = errors.substr(start + prefix.size());
  return printable(message.substr(0, message.find('\n')));
}

int usable_cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

int run_sweep(const std::vector<Case>& cases, Fidelity fidelity, int jobs,
              const std::function<void(const Result&)>& keep, const std::function<void(const Progress&)>& show,
              const Veto& veto) {
  return Sweep(cases, fidelity, keep).run(jobs, show, veto);
}

std::vector<std::variant<WorkProfile, std::string>> profiles_of(std::span<const Configuration> configurations) {
  std::vector<std::variant<WorkProfile, std::string>> profiles;
  if (configurations.empty()) return profiles;
  const ProcessPool::Exit exit =
      run_to_end({program_folder() / "joulecast-worker", "profile"}, to_json(configurations));
  if (exit.status != 0 || exit.signal != 0) throw std::runtime_error(cause_of_failure(exit));
  std::istringstream lines(exit.output);
  for (std::string line; std::getline(lines, line);) {
    line.starts_with('[') ? profiles.emplace_back(profile_from_json(line)) : profiles.emplace_back(line);
  }
  return profiles;
}

}  // namespace joulecast
