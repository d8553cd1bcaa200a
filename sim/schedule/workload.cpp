#include "sim/schedule/workload.hpp"

#include <algorithm>

#include "sim/model/ledger.hpp"

namespace joulecast {
namespace {

/// Outside these, a job's record comes from a counter that stuck or wrapped.
constexpr Watts least_believable(5), most_believable(50'000);

/// Whether the log's jobs, each on whole nodes, ever need more of them than there are.
bool overfills(const std::vector<Job>& jobs, int nodes) {
  std::vector<std::pair<Seconds, double>> changes;
  for (const Job& job : jobs) {
    const Seconds start = job.submit + job.logged_wait;
    if (job.logged_wait >= Seconds())
      changes.insert(changes.end(), {{start, job.nodes}, {start + job.run, -job.nodes}});
  }
  return most_at_once(std::move(changes)) > nodes;
}

class Fitter {
 public:
  Fitter(const ScheduleScenario& scenario, const Setup& setup, const Profiles& profiles, Workload& workload)
      : setup_(setup),
        profiles_(profiles),
        list_(scenario.jobs_of(setup)),
        logged_(list_.trace->jobs),
        cluster_(scenario.cluster(setup)),
        per_node_(scenario.processors_per_node(setup)),
        workload_(workload),
        fitting_(workload.fitting) {}

  void run() {
    fitting_.usual_power = setup_.job_power.watts.value_or(profiles_.trace.loaded);
    for (const KernelProfile& kernel : profiles_.kernels) {
      for (Shape& shape : workload_.shapes.emplace_back(kernel.shapes))
        shape.power = setup_.job_power.watts.value_or(shape.power);
    }
    workload_.jobs.reserve(logged_.size());
    for (int source = 0; source < std::ssize(logged_); ++source) {
      workload_.jobs.push_back(list_.kernels.empty() ? trace_job(logged_[source]) : kernel_job(logged_[source]));
      workload_.jobs.back().source = source;
    }
    if (list_.kernels.empty()) {
      note_part_filled_nodes();
      for (Job& job : workload_.jobs) apply_cap(job);
    }
    std::erase_if(workload_.jobs, [&](const Job& job) {
      const std::string_view reason = why_rejected(job);
      if (reason.empty()) return false;
      fitting_.rejected.add(reason, logged_[job.source].line);
      workload_.rejected.push_back(job);
      return true;
    });
  }

 private:
  Job trace_job(const LoggedJob& logged) {
    Job job{{logged.submit, logged.requested, fitting_.usual_power, logged.nodes, logged.share, logged.queue},
            logged.run,
            logged.wait};
    const bool has_record = logged.energy > Joules() && job.run > Seconds() && setup_.job_power == JobPower();
    // A measured energy is that of the nodes that the job had.
    if (per_node_ && logged.processors > 0 && (!has_record || logged.nodes <= 0))
      job.nodes = (logged.processors - 1) / *per_node_ + 1;
    if (logged.requested <= Seconds()) {
      job.requested = job.run;
      fitting_.remarks.add("requested no time, so policies are told their run time", logged.line);
    } else if (job.run > job.requested) {
      fitting_.remarks.add("ran for longer than they requested, and do so here", logged.line);
    }
    if (logged.share < 1) fitting_.remarks.add(shared_remark, logged.line);
    if (has_record) use_record(job, logged);
    return job;
  }

  void use_record(Job& job, const LoggedJob& logged) {
    const Watts measured = logged.energy / job.run / job.nodes;
    if (measured < least_believable || measured > most_believable) {
      fitting_.remarks.add("have an energy that no node can draw, which is not used", logged.line);
      return;
    }
    job.power = list_.energy_is_rapl ? at_plug(*setup_.platform, measured) : measured;
    ++fitting_.with_own_power;
    if (job.power < cluster_.idle_power) {
      fitting_.remarks.add(
          R"(drew less than an idle node does here (set "idle_power", or add "energy: rapl" beside "file" if )"
          "Slurm measured only packages and DRAM)",
          logged.line);
    }
  }

  [[nodiscard]] Job kernel_job(const LoggedJob& logged) const {
    const std::vector<Shape>& shapes = workload_.shapes[logged.queue];
    const int nodes = logged.nodes > 0 ? logged.nodes : profiles_.kernels[logged.queue].usual_nodes;
    const auto shape = std::ranges::find(shapes, nodes, &Shape::nodes);
    Job job{{logged.submit, {}, {}, nodes, 1, logged.queue}, {}};
    if (shape == shapes.end()) return job;
    job.run = shape->time;
    job.requested = list_.kernels[logged.queue].time_limit.value_or(job.run);
    job.power = shape->power;
    job.shapes = &shapes;
    return job;
  }

  /// A log that names no nodes shows that jobs shared them only by being too full.
  void note_part_filled_nodes() {
    int& per_node = fitting_.processors_per_node = per_node_.value_or(0);
    for (const LoggedJob& job : logged_) {
      if (!per_node_ && job.nodes > 0 && job.processors > 0)
        per_node = std::max(per_node, (job.processors - 1) / job.nodes + 1);
    }
    const auto filled = [&](const Job& job) {
      const int processors = logged_[job.source].processors;
      return processors > 0 ? std::min(1.0, processors / (static_cast<double>(job.nodes) * per_node)) : 1;
    };
    double asked = 0;
    double given = 0;
    for (const Job& job : workload_.jobs) {
      given += job.nodes * job.run.value;
      asked += job.nodes * job.run.value * filled(job);
    }
    if (asked >= given) return;
    fitting_.inflation = given / asked - 1;
    // The machine of the log counts, not that of the row.
    const Trace& trace = *list_.trace;
    const int nodes = trace.processors ? (*trace.processors - 1) / per_node + 1 : trace.nodes.value_or(cluster_.nodes);
    if (trace.names_nodes) return;
    if (!overfills(workload_.jobs, nodes)) {
      for (const Job& job : workload_.jobs) {
        const LoggedJob& logged = logged_[job.source];
        if (filled(job) < 1 && logged.nodes > 0)
          fitting_.remarks.add("may have shared nodes, and are billed for all of them (export NodeList to settle that)",
                               logged.line);
      }
      return;
    }
    for (Job& job : workload_.jobs) {
      job.share = static_cast<float>(filled(job));
      if (job.share < 1) fitting_.remarks.add(shared_remark, logged_[job.source].line);
    }
  }

  void apply_cap(Job& job) const {
    if (!setup_.power_cap) return;
    job.run = job.run * profiles_.trace.stretch;
    job.requested = job.requested * profiles_.trace.stretch;
    if (job.power > cluster_.idle_power) job.power = cluster_.node_power(job.power, profiles_.trace.power_factor);
  }

  [[nodiscard]] std::string_view why_rejected(const Job& job) const {
    if (job.nodes > cluster_.nodes) return "wider than the cluster";
    if (!list_.kernels.empty() && job.shapes == nullptr) return profiles_.kernels[job.queue].runs.at(job.nodes).status;
    if (!admits(cluster_, job.nodes, job.power, job.share)) {
      return "over the power budget by itself";
    }
    return setup_.policy->aim == Aim::replay && job.logged_wait < Seconds() ? "no start time in the log" : "";
  }

  static constexpr const char* shared_remark =
      "shared nodes in the log, and here take whole nodes but are billed for their part only";

  const Setup& setup_;
  const Profiles& profiles_;
  const JobList& list_;
  const std::vector<LoggedJob>& logged_;
  Cluster cluster_;
  std::optional<int> per_node_;
  Workload& workload_;
  Fitting& fitting_;
};

}  // namespace

Workload::Workload(const ScheduleScenario& scenario, const Setup& setup, const Profiles& profiles) {
  Fitter(scenario, setup, profiles, *this).run();
}

}  // namespace joulecast
