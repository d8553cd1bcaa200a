#include "sim/schedule/study.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <future>
#include <mutex>
#include <set>

#include "sim/schedule/bound.hpp"

namespace joulecast {
namespace {

/// Bounds that nobody asked for may take about as long as the program's start.
constexpr long most_unasked_arcs = 50'000;

constexpr std::size_t most_timelines = 24;
constexpr std::size_t most_bars_of_a_run = 60'000;
constexpr std::size_t most_bars = 300'000;
constexpr Seconds shortest_for_slowdown(10);

using Task = std::function<void(const std::stop_token&)>;

/// Rethrows the first failure. A signal stops the tasks, and is thrown as Interrupted.
void run_tasks(const std::vector<Task>& tasks, const std::string& stage, const Workers& workers) {
  ProcessPool signals;
  std::stop_source stop;
  std::atomic<std::size_t> next = 0;
  std::atomic<std::size_t> finished = 0;
  std::vector<std::exception_ptr> failures(tasks.size());
  const auto work = [&] {
    for (std::size_t task = next++; task < tasks.size() && !stop.stop_requested(); task = next++, ++finished) {
      try {
        tasks[task](stop.get_token());
      } catch (...) {
        failures[task] = std::current_exception();
        stop.request_stop();
      }
    }
  };
  std::vector<std::future<void>> threads(std::min<std::size_t>(workers.jobs, tasks.size()));
  for (auto& thread : threads) thread = std::async(std::launch::async, work);
  for (const auto& thread : threads) {
    while (thread.wait_for(std::chrono::milliseconds(200)) == std::future_status::timeout) {
      signals.wait({});
      if (signals.interruption() != 0) stop.request_stop();
      workers.show(stage, {finished, tasks.size(), static_cast<double>(finished) / static_cast<double>(tasks.size())});
    }
  }
  signals.wait({});
  if (signals.interruption() != 0) throw Interrupted(signals.interruption());
  for (const std::exception_ptr& failure : failures) {
    if (failure) std::rethrow_exception(failure);
  }
}

void sum_up(const Outcome& outcome, const Setup& setup, ScheduleRun& run) {
  const std::vector<Job>& jobs = outcome.workload.jobs;
  run.jobs = std::ssize(jobs);
  for (std::size_t i = 0; i < jobs.size(); ++i) {
    const JobAccount& account = outcome.accounts[i];
    const Seconds wait = account.wait(jobs[i]);
    run.late_jobs += wait > setup.max_delay + Seconds(1e-3) ? 1 : 0;
    run.resumes += account.stints - 1;
    run.mean_wait += wait;
    run.max_wait = std::max(run.max_wait, wait);
    run.mean_slowdown += std::max(1.0, (wait + account.held) / std::max(account.held, shortest_for_slowdown));
    run.of_jobs = run.of_jobs + account.charge;
  }
  run.mean_wait = run.mean_wait / std::max(1.0, static_cast<double>(run.jobs));
  run.mean_slowdown /= std::max(1.0, static_cast<double>(run.jobs));
  for (const Stint& stint : outcome.schedule.stints) {
    run.node_seconds +=
        stint.nodes * (stint.end - stint.begin).value * (setup.policy->aim == Aim::replay ? jobs[stint.job].share : 1);
  }
  run.overbooked = outcome.schedule.overbooked;
}

Setup with_trial_shutdown(const Setup& row) {
  Setup setup = row.baseline();
  setup.idle_shutdown = trial_shutdown;
  return setup;
}

class ScheduleRunner {
 public:
  ScheduleRunner(const ScheduleScenario& scenario, std::filesystem::path folder, Fidelity fidelity,
                 const Workers& workers)
      : scenario_(scenario),
        folder_(std::move(folder)),
        workers_(workers),
        profiles_(profile_jobs(scenario, fidelity, workers)) {
    if (scenario.wants_bounds.value_or(true))
      most_arcs_ = scenario.asks_for_bounds() ? most_bound_arcs : most_unasked_arcs;
  }

  ScheduleStudy run() {
    simulate_all();
    for (const Setup& row : scenario_.rows) study_.span = std::max(study_.span, study_.runs.at(row.essence()).makespan);
    for (const Setup& row : scenario_.rows) study_.rows.push_back(row_of(row));
    find_bounds();
    for (ScheduleRow& row : study_.rows) {
      const ScheduleRun& base = *row.baseline;
      const bool lacks_one = (row.setup.carbon && !base.carbon_bound) || (row.setup.price && !base.cost_bound);
      study_.lacks_bounds = study_.lacks_bounds || (lacks_one && row.run->jobs > 0);
      if (!row.saving) continue;
      // Over the span, as the bound is: the row's own total, and what the baseline has more.
      const Charge of_baseline = row.total + row.saving->amount;
      if (base.carbon_bound) row.possible_carbon = of_baseline.carbon - *base.carbon_bound;
      if (base.cost_bound) row.possible_cost = of_baseline.cost - *base.cost_bound;
    }
    return std::move(study_);
  }

 private:
  void simulate_all() {
    std::vector<Setup> order;
    std::map<std::string_view, int> folders;
    for (const Setup& row : scenario_.rows) {
      if (!study_.runs.try_emplace(row.essence()).second) continue;
      const int number = ++folders[row.policy->name];
      study_.runs[order.emplace_back(row.essence())].folder =
          number == 1 ? std::string(row.policy->name) : fmt::format("{}-{}", row.policy->name, number);
    }
    const std::size_t drawn = std::min(order.size(), most_timelines);
    for (const Setup& row : scenario_.rows) {
      baselines_.insert(row.baseline());
      if (study_.runs.try_emplace(row.baseline()).second) order.push_back(row.baseline());
      const Setup trial = with_trial_shutdown(row);
      if (!row.idle_shutdown && scenario_.cluster(trial).headroom() >= Watts() && study_.runs.try_emplace(trial).second)
        order.push_back(trial);
    }
    std::vector<Task> tasks;
    for (const Setup& setup : order) {
      const std::size_t bars = tasks.size() < drawn ? std::min(most_bars_of_a_run, most_bars / drawn) : 0;
      tasks.emplace_back([this, &setup, bars](const std::stop_token& stop) { simulate(setup, bars, stop); });
    }
    run_tasks(tasks, "schedules", workers_);
  }

  void simulate(const Setup& setup, std::size_t bars, const std::stop_token& stop) {
    ScheduleRun& run = study_.runs.at(setup);
    run.cluster = scenario_.cluster(setup);
    run.supply = scenario_.supply(setup);
    const Workload workload(scenario_, setup, profiles_.at(profile_key(setup)));
    run.fitting = workload.fitting;
    const Schedule schedule = [&] {
      const Brief brief = scenario_.brief(setup);
      Machine machine(run.cluster, workload.jobs);
      return machine.run(*setup.policy->make(machine, brief), stop);
    }();
    run.makespan = makespan_of(schedule);
    // A run that is only compared with may end where the signals do not reach.
    if (stop.stop_requested() || (run.folder.empty() && !is_covered(run.supply, run.makespan))) return;
    const Steps draw = draw_of(schedule, workload.jobs, run.cluster);
    const std::vector<JobAccount> accounts = job_accounts(schedule, workload.jobs, draw, run.supply);
    const Outcome outcome{*scenario_.jobs_of(setup).trace, workload, run.supply, schedule, accounts};
    sum_up(outcome, setup, run);
    run.until_makespan = charge_of(draw, run.supply, Seconds(), run.makespan);
    run.draw_after = Steps(run.makespan);
    draw.for_each(run.makespan, never,
                  [&](Seconds /*begin*/, Seconds end, double watts) { run.draw_after.extend(end, watts); });
    for (std::size_t step = 0; step < draw.size(); ++step)
      run.peak_power = std::max(run.peak_power, Watts(draw.value(step)));
    if (baselines_.contains(setup) && run.jobs <= most_arcs_) {
      for (std::size_t i = 0; i < accounts.size(); ++i) {
        run.deadlines.push_back(
            std::max(accounts[i].finish, workload.jobs[i].submit + setup.max_delay + workload.jobs[i].run));
      }
    }
    if (bars > 0) run.timeline = timeline_of(outcome, draw, bars);
    if (run.folder.empty()) return;
    prepare_folder(folder_ / run.folder);
    write_jobs(outcome, draft_of(folder_ / run.folder / "jobs.csv"));
    if (run.resumes > 0) write_stints(outcome, draft_of(folder_ / run.folder / "stints.csv"));
  }

  Draft& draft_of(const std::filesystem::path& file) {
    const std::scoped_lock lock(drafts_mutex_);
    return study_.drafts.emplace_back(file);
  }

  static bool is_covered(const Supply& supply, Seconds end) {
    try {
      supply.require(end);
      return true;
    } catch (const InputError&) {
      return false;
    }
  }

  /// Over the span, or until both have ended.
  [[nodiscard]] std::optional<Saving> saving_of(const ScheduleRun& run, const ScheduleRun& against) const {
    const Seconds end = std::max({study_.span, run.makespan, against.makespan});
    if (run.jobs != against.jobs || !is_covered(run.supply, end)) return std::nullopt;
    const Charge total = against.total(end);
    return Saving{total + run.total(end) * -1, total, run.mean_wait - against.mean_wait};
  }

  [[nodiscard]] ScheduleRow row_of(const Setup& setup) const {
    const ScheduleRun& run = study_.runs.at(setup.essence());
    const ScheduleRun& baseline = study_.runs.at(setup.baseline());
    ScheduleRow row{setup, &run, &baseline, run.total(study_.span), saving_of(run, baseline), {}};
    if (const auto trial = study_.runs.find(with_trial_shutdown(setup));
        !setup.idle_shutdown && trial != study_.runs.end()) {
      row.shutdown = saving_of(trial->second, baseline);
    }
    return row;
  }

  void find_bounds() {
    std::vector<Task> tasks;
    for (const Setup& setup : baselines_) {
      ScheduleRun& run = study_.runs.at(setup);
      for (const auto& [signal, bound] :
           {std::pair(setup.carbon, &run.carbon_bound), std::pair(setup.price, &run.cost_bound)}) {
        if (!signal || run.deadlines.empty()) continue;
        tasks.emplace_back([this, &setup, &run, of = signal, into = bound](const std::stop_token& /*stop*/) {
          const Workload workload(scenario_, setup, profiles_.at(profile_key(setup)));
          *into = lower_bound({workload.jobs, run.deadlines, run.cluster, run.supply, study_.span}, *of, most_arcs_);
        });
      }
    }
    run_tasks(tasks, "bounds", workers_);
  }

  const ScheduleScenario& scenario_;
  std::filesystem::path folder_;
  const Workers& workers_;
  std::map<ProfileKey, Profiles> profiles_;
  long most_arcs_ = 0;
  std::set<Setup> baselines_;
  std::mutex drafts_mutex_;
  ScheduleStudy study_;
};

}  // namespace

ScheduleStudy run_schedules(const ScheduleScenario& scenario, const std::filesystem::path& folder, Fidelity fidelity,
                            const Workers& workers) {
  return ScheduleRunner(scenario, folder, fidelity, workers).run();
}

}  // namespace joulecast
