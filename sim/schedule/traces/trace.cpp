#include "sim/schedule/traces/trace.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>
#include <cmath>
#include <set>
#include <span>

#include "sim/io/files.hpp"
#include "sim/io/input_error.hpp"
#include "sim/io/values.hpp"

namespace joulecast {
namespace {

constexpr int most_megabytes = 2000;

void read_any_format(const TraceFile& file, Trace& trace) {
  std::string text = located(file.place, [&] { return read_text(file.path, most_megabytes); });
  const std::string_view head = without_byte_order_mark(text).substr(0, 10'000);
  const std::size_t first = head.find_first_not_of(" \t\r\n");
  if (first == std::string_view::npos) throw InputError(trace.place(1), "the file is empty");
  if (head.contains('\0')) {
    throw InputError(trace.place(1), "is not text in UTF-8; if it is compressed, unpack it");
  }
  if (head[first] == '{') {
    read_batsim(text, file, trace);
  } else if (!head.substr(first).starts_with("; ") && (boost::icontains(head, "JobID") || head.contains('|'))) {
    read_sacct(text, file.zone, trace);
  } else {
    read_swf(text, trace);
  }
}

/// Drops the jobs for which `reason` gives one.
template <class Reason>
void skip(Trace& trace, const Reason& reason) {
  std::erase_if(trace.jobs, [&](const LoggedJob& job) {
    const char* why = reason(job);
    if (why != nullptr) trace.skipped.add(why, job.line);
    return why != nullptr;
  });
}

const char* what_is_missing(const LoggedJob& job) {
  if (job.submit < Seconds()) return "no submit time";
  if (job.run < Seconds()) return "no run time";
  return job.processors <= 0 && job.nodes <= 0 ? "no processors" : nullptr;
}

void select(Trace& trace, const TraceFile& file) {
  std::set<int> wanted;
  for (const std::string& partition : file.partitions) {
    const auto found = std::ranges::find(trace.queues, partition);
    if (found == trace.queues.end()) {
      throw InputError(file.place, unknown_queue(partition, trace.queues));
    }
    wanted.insert(static_cast<int>(found - trace.queues.begin()));
  }
  if ((file.from || file.to) && !trace.origin) {
    throw InputError(file.place, fmt::format(R"({} has no dates; remove "from" and "to")", trace.name));
  }
  skip(trace, [&](const LoggedJob& job) -> const char* {
    if (!wanted.empty() && !wanted.contains(job.queue)) return "in another partition";
    const Instant submit = trace.origin.value_or(Instant()) + job.submit;
    return submit < file.from.value_or(submit) || (file.to && submit >= *file.to) ? "outside the chosen dates"
                                                                                  : nullptr;
  });
}

/// Exports that overlap list a job in each. A job that was requeued has another start.
void drop_repeats(Trace& trace) {
  std::set<std::pair<std::string, Seconds>> seen;
  const LoggedJob* last = &trace.jobs.back();
  Seconds moment(-1);
  skip(trace, [&](const LoggedJob& job) -> const char* {
    if (std::exchange(moment, job.submit) != job.submit) {
      seen.clear();
      if (&job == last || (&job + 1)->submit != job.submit) return nullptr;
    }
    return seen.emplace(job.id, job.wait).second ? nullptr : "listed twice";
  });
}

int most_nodes_at_once(const Trace& trace) {
  std::vector<std::pair<Seconds, double>> changes;
  int widest = 0;
  for (const LoggedJob& job : trace.jobs) {
    if (job.wait < Seconds()) continue;
    const double nodes = job.nodes * static_cast<double>(job.share);
    changes.insert(changes.end(), {{job.submit + job.wait, nodes}, {job.submit + job.wait + job.run, -nodes}});
    widest = std::max(widest, job.nodes);
  }
  return static_cast<int>(
      std::min<double>(most_nodes, std::max<double>(widest, std::ceil(most_at_once(std::move(changes)) - 1e-3))));
}

}  // namespace

void Counts::add(std::string_view remark, long line) {
  auto found = counts_.find(remark);
  if (found == counts_.end()) found = counts_.emplace(remark, Count{0, line}).first;
  ++found->second.jobs;
  found->second.first_line = std::min(found->second.first_line, line);
}

long Counts::total() const {
  long sum = 0;
  for (const auto& each : counts_) sum += each.second.jobs;
  return sum;
}

int Trace::queue_named(std::string_view queue) {
  if (const auto found = queue_indices_.find(queue); found != queue_indices_.end()) return found->second;
  queues.emplace_back(queue);
  return queue_indices_.emplace(queue, static_cast<int>(queues.size()) - 1).first->second;
}

void Trace::add(LoggedJob job) {
  if (jobs.size() == most_jobs) {
    throw InputError(place(job.line), fmt::format("the trace is over the limit of {} jobs; split it", most_jobs));
  }
  jobs.push_back(std::move(job));
}

std::string Trace::place(long line) const { return fmt::format("{}:{}", name, line); }

double most_at_once(std::vector<std::pair<Seconds, double>> changes) {
  std::ranges::sort(changes);
  double sum = 0;
  double most = 0;
  for (const auto& change : changes) most = std::max(most, sum += change.second);
  return most;
}

std::string unknown_queue(const std::string& name, std::span<const std::string> queues) {
  return printable(unknown("queue or partition", name, queues.first(std::min<std::size_t>(queues.size(), 50))));
}

Trace read_trace(const TraceFile& file) {
  Trace trace;
  trace.name = printable(file.path.string());
  read_any_format(file, trace);
  skip(trace, what_is_missing);
  select(trace, file);
  if (trace.jobs.empty()) {
    std::vector<std::string> reasons;
    for (const auto& [reason, count] : trace.skipped.all())
      reasons.push_back(fmt::format("; {} skipped: {}", count.jobs, reason));
    throw InputError(trace.place(1), fmt::format("no job is left to schedule{}", fmt::join(reasons, "")));
  }
  if (!std::ranges::is_sorted(trace.jobs, {}, &LoggedJob::submit))
    std::ranges::stable_sort(trace.jobs, {}, &LoggedJob::submit);
  drop_repeats(trace);
  trace.counts_nodes = std::ranges::all_of(trace.jobs, [](const LoggedJob& job) { return job.nodes > 0; });
  if (trace.counts_nodes && (!trace.names_nodes || !file.partitions.empty()))
    trace.nodes_seen = most_nodes_at_once(trace);
  const Seconds first = trace.jobs.front().submit;
  if (trace.origin) trace.origin = *trace.origin + first;
  for (LoggedJob& job : trace.jobs) {
    job.submit -= first;
    trace.widest = std::max(trace.widest, job.processors);
    if (job.submit + std::max(job.wait, Seconds()) + job.run > longest_span) {
      throw InputError(trace.place(job.line),
                       "the job ends over 50 years after the first was submitted; check the times of both");
    }
    job.requested = std::min(job.requested, longest_span);
  }
  return trace;
}

}  // namespace joulecast
