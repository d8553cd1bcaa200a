#include "sim/schedule/job_tables.hpp"

#include <fmt/compile.h>
#include <fmt/format.h>

#include <array>
#include <cmath>

#include "sim/io/table.hpp"

namespace joulecast {
namespace {

/// Writes cells straight into a buffer, for tables too long to be held as records.
class TableWriter {
 public:
  TableWriter(Draft& file, std::string_view header) : file_(file) { text_.append(header); }

  TableWriter& operator<<(std::string_view ready) {
    text_.append(ready);
    text_.push_back(',');
    return *this;
  }

  TableWriter& operator<<(double number) {
    add(number);
    text_.push_back(',');
    return *this;
  }

  TableWriter& operator<<(Seconds time) { return *this << time.value; }

  TableWriter& operator<<(std::span<const NodeRange> ranges) {
    for (const NodeRange& range : ranges) {
      if (&range != ranges.data()) text_.push_back(' ');
      fmt::format_to(fmt::appender(text_), FMT_COMPILE("{}"), range.first);
      if (range.end - range.first > 1) fmt::format_to(fmt::appender(text_), FMT_COMPILE("-{}"), range.end - 1);
    }
    return *this << "";
  }

  void end_row() {
    text_[text_.size() - 1] = '\n';
    if (text_.size() > 1'000'000) flush();
  }

  void flush() {
    file_.add({text_.data(), text_.size()});
    text_.clear();
  }

 private:
  void add(double number) {
    if (std::abs(number) < 1e15 && number == static_cast<double>(static_cast<long>(number))) {
      fmt::format_to(fmt::appender(text_), FMT_COMPILE("{}"), static_cast<long>(number));
    } else {
      fmt::format_to(fmt::appender(text_), FMT_COMPILE("{}"), number);
    }
  }

  Draft& file_;
  fmt::memory_buffer text_;
};

std::span<const NodeRange> ranges_of(const Schedule& schedule, const Stint& stint) {
  return std::span(schedule.ranges).subspan(stint.first_range, stint.ranges);
}

void write_fate(TableWriter& table, const Outcome& outcome, std::size_t index) {
  constexpr std::array endings = {"1,COMPLETED_SUCCESSFULLY", "0,COMPLETED_FAILED", "0,COMPLETED_WALLTIME_REACHED",
                                  "0,COMPLETED_KILLED"};
  const Job& job = outcome.workload.jobs[index];
  const JobAccount& account = outcome.accounts[index];
  const Seconds turnaround = account.finish - job.submit;
  table << endings.at(static_cast<std::size_t>(outcome.trace.jobs[job.source].ending)) << account.start << account.held
        << account.finish << account.wait(job) << turnaround;
  account.held > Seconds() ? table << turnaround / account.held : table << "";
  table << ranges_of(outcome.schedule, outcome.schedule.stints[account.last_stint]) << account.charge.wall.value;
  table << (account.stints > 1 ? fmt::format("\"resumes={}\"", account.stints - 1) : "\"\"");
  outcome.supply.price ? table << account.charge.cost : table << "";
  outcome.supply.carbon ? table << account.charge.carbon : table << "";
}

}  // namespace

void write_jobs(const Outcome& outcome, Draft& file) {
  TableWriter table(file,
                    "job_id,workload_name,profile,submission_time,requested_number_of_resources,requested_time,success,"
                    "final_state,starting_time,execution_time,finish_time,waiting_time,turnaround_time,stretch,"
                    "allocated_resources,consumed_energy,metadata,cost,carbon_kg\n");
  const std::string workload = csv_text(std::filesystem::path(outcome.trace.name).stem());
  std::vector<std::string> queues(outcome.trace.queues.size());
  std::ranges::transform(outcome.trace.queues, queues.begin(),
                         [](const std::string& name) { return name == "-1" ? "" : csv_text(name); });
  const std::vector<Job>& jobs = outcome.workload.jobs;
  auto rejected = outcome.workload.rejected.begin();
  for (std::size_t source = 0, index = 0; source < outcome.trace.jobs.size(); ++source) {
    const bool ran = index < jobs.size() && jobs[index].source == static_cast<int>(source);
    const Job& job = ran ? jobs[index] : *rejected++;
    table << csv_text(outcome.trace.jobs[source].id) << workload << queues[job.queue] << job.submit << job.nodes
          << job.requested;
    if (ran) {
      write_fate(table, outcome, index++);
    } else {
      table << R"(0,REJECTED,,,,,,,,,"",,)";
    }
    table.end_row();
  }
  table.flush();
}

void write_stints(const Outcome& outcome, Draft& file) {
  TableWriter table(file, "job_id,starting_time,finish_time,allocated_resources\n");
  for (const Stint& stint : outcome.schedule.stints) {
    table << csv_text(outcome.trace.jobs[outcome.workload.jobs[stint.job].source].id) << stint.begin << stint.end
          << ranges_of(outcome.schedule, stint);
    table.end_row();
  }
  table.flush();
}

}  // namespace joulecast
