// What the figures of a schedule study rest on.
#include <fmt/format.h>

#include <algorithm>

#include "apps/schedule_summary.hpp"
#include "sim/io/values.hpp"
#include "sim/model/parameters.hpp"

namespace joulecast {
namespace {

class Caveats {
 public:
  Caveats(const ScheduleScenario& scenario, const ScheduleStudy& study) : scenario_(scenario) {
    add(fmt::format(
        "Simulated, not measured. Every row covers the same {}, idle nodes included. Energy is at the plug; "
        "carbon and cost include the PUE.",
        duration_text(study.span)));
    for (const auto add_kind : {&Caveats::add_jobs, &Caveats::add_power, &Caveats::add_signals, &Caveats::add_policy}) {
      for (const ScheduleRow& row : study.rows) (this->*add_kind)(row);
    }
    if (study.lacks_bounds && scenario.wants_bounds.value_or(true)) {
      add(scenario.asks_for_bounds()
              ? "There is no lower bound: the trace is too long or too overloaded for it, or a signal ends "
                "before easy does."
              : R"(The lower bounds would take longer than these policies; "bounds: true" computes them.)");
    }
  }

  [[nodiscard]] const std::vector<std::string>& all() const { return all_; }

 private:
  void add(std::string text) {
    if (!std::ranges::contains(all_, text)) all_.push_back(std::move(text));
  }

  void add_counts(const Counts& counts, const char* fate) {
    for (const auto& [text, count] : counts.all()) {
      add(fate == nullptr ? fmt::format("Jobs that {}: {}, the first on line {}.", text, count.jobs, count.first_line)
                          : fmt::format("{} {} ({}), the first on line {}.", fate, counted(count.jobs, "job"), text,
                                        count.first_line));
    }
  }

  void add_jobs(const ScheduleRow& row) {
    const Trace& trace = *scenario_.jobs_of(row.setup).trace;
    const Fitting& fitting = row.run->fitting;
    add_counts(trace.skipped, "Skipped");
    add_counts(fitting.rejected, "Rejected");
    add_counts(trace.remarks, nullptr);
    add_counts(fitting.remarks, nullptr);
    if (!row.setup.processors_per_node && !trace.counts_nodes && !(trace.nodes && trace.processors)) {
      add(fmt::format(
          R"(The trace does not say how many processors a node has. {} is assumed; "processors_per_node" sets it.)",
          fitting.processors_per_node));
    }
    if (!row.setup.nodes && !trace.nodes && !trace.processors) {
      add(fmt::format(R"(The cluster is taken to have {}, as {}; "nodes" sets that.)",
                      counted(row.run->cluster.nodes, "node"),
                      trace.nodes_seen > 0 ? "the log shows in use" : row.setup.platform->name + " has"));
    }
    if (fitting.inflation >= 0.0005) {
      add(fmt::format("Whole nodes of {} add {:.1f} % to the core hours that the jobs had.",
                      counted(fitting.processors_per_node, "processor"), 100 * fitting.inflation));
    }
    if (row.run->overbooked > 0) {
      add(fmt::format(
          "Under recorded, {} started with too few of the {} nodes free, and ran beside others as the log says.",
          counted(row.run->overbooked, "job"), row.run->cluster.nodes));
    }
  }

  void add_power(const ScheduleRow& row) {
    const Setup& setup = row.setup;
    const Fitting& fitting = row.run->fitting;
    const Platform& platform = *setup.platform;
    const bool has_kernels = !scenario_.jobs_of(setup).kernels.empty();
    if (has_kernels) {
      add(fmt::format(R"(Jobs are predicted on {}, {} of whose values are assumed; "joulecast platforms" shows which.)",
                      platform.name, count_values(platform, Standing::assumed)));
    } else if (fitting.with_own_power > 0) {
      add(fmt::format("Jobs that draw what their record says: {}.", fitting.with_own_power));
    }
    if (!has_kernels && !setup.job_power.watts && fitting.with_own_power < row.run->jobs) {
      add(fmt::format("{} a modelled {:.0f} W a node, as {} on {}.",
                      fitting.with_own_power > 0 ? "The others draw" : "Jobs draw", fitting.usual_power.value,
                      setup.job_power.kernel.empty() ? "a loaded node does" : setup.job_power.kernel + " does",
                      platform.name));
    }
    if (!setup.idle_power)
      add(fmt::format("An idle node draws a modelled {:.0f} W, as on {}.", row.run->cluster.idle_power.value,
                      platform.name));
    if (setup.power_cap && !has_kernels) {
      add(fmt::format("Every job is assumed to respond to a cap as {} does.",
                      setup.job_power.kernel.empty() ? "pdgemm" : setup.job_power.kernel));
    }
    if ((setup.idle_shutdown || row.shutdown) &&
        platform.provenance.at("shutdown.off_power").standing == Standing::assumed) {
      add(fmt::format("A node that is off is assumed to draw {:g} W, and to boot in {}.",
                      row.run->cluster.off_power().value, duration_text(platform.shutdown.boot_time)));
    }
  }

  void add_signals(const ScheduleRow& row) {
    const Setup& setup = row.setup;
    for (const auto& [kind, signal] :
         {std::pair("Carbon", setup.carbon), {"Price", setup.price}, {"Solar", setup.solar}}) {
      if (signal) add(fmt::format("{}: {}.", kind, signal->label().origin));
    }
    if (!setup.start && (setup.carbon || setup.price || setup.solar || scenario_.windows)) {
      add(fmt::format("The run starts at {}.", to_text(row.run->supply.start, scenario_.zone)));
    }
  }

  void add_policy(const ScheduleRow& row) {
    const Setup& setup = row.setup;
    if (setup.policy->aim == Aim::replay && (setup.power_budget || setup.power_cap || setup.idle_shutdown)) {
      add("recorded replays the log, without budget, cap or shutdown.");
    }
    if (setup.policy->plans() && setup.suspend_cost > dearest_useful_resume) {
      add(fmt::format("least-carbon and least-cost suspend no job where a resume costs over {}.",
                      duration_text(dearest_useful_resume)));
    }
  }

  const ScheduleScenario& scenario_;
  std::vector<std::string> all_;
};

}  // namespace

std::vector<std::string> schedule_caveats(const ScheduleScenario& scenario, const ScheduleStudy& study) {
  return Caveats(scenario, study).all();
}

}  // namespace joulecast
