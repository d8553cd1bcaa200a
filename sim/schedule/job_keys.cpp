// The key "jobs" of a schedule scenario: a trace, or a list of kernel jobs.
#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "sim/io/option_keys.hpp"
#include "sim/io/values.hpp"
#include "sim/schedule/scenario.hpp"

namespace joulecast {
namespace {

JobList read_trace_key(const YamlValue& entry, const std::filesystem::path& folder, const TimeZone& zone,
                       const Platform& platform) {
  static const std::array<std::string, 6> names = {"file", "partition", "from", "to", "timezone", "energy"};
  static const std::array<std::string, 2> meters = {"wall", "rapl"};
  const std::vector<YamlValue> entries = entry.is_mapping() ? entry.entries(names) : std::vector<YamlValue>();
  const YamlValue* path = entry.is_mapping() ? find_entry(entries, "file") : &entry;
  if (path == nullptr) entry.fail(R"(needs a "file")");
  TraceFile file{folder / path->text(), entry.place(), zone,
                 platform.dense.rate * (platform.node.sockets * platform.socket.cores), platform.network.bandwidth};
  JobList list;
  const auto parse_date = [&](std::string_view text) { return parse_instant(text, zone); };
  for (const YamlValue& each : entries) {
    if (each.name() == "from") file.from = each.parse(parse_date);
    // A bare date includes its day.
    if (each.name() == "to")
      file.to =
          each.parse([&](const std::string& text) { return parse_date(text + (!text.contains(':') ? " 24:00" : "")); });
    if (each.name() == "timezone") file.zone = each.parse(parse_time_zone);
    if (each.name() == "energy")
      list.energy_is_rapl = each.parse([](auto text) { return parse_choice("meter", text, meters); }) == 1;
    if (each.name() != "partition") continue;
    for (const YamlValue& item : each.items()) file.partitions.push_back(item.text());
  }
  list.trace = std::make_shared<Trace>(read_trace(file));
  return list;
}

/// One time, or "FROM..TO".
std::pair<Seconds, Seconds> parse_submissions(const std::string& text) {
  const auto parse = [](const std::string& part) {
    return part == "0" ? Seconds() : Seconds(parse_quantity(part, Dimension::time, 0, longest_span.value));
  };
  const std::size_t dots = text.find("..");
  const std::pair times(parse(text.substr(0, dots)), parse(text.substr(dots == std::string::npos ? 0 : dots + 2)));
  if (times.second < times.first) throw InputError(in_quotes(text) + " ends before it begins");
  return times;
}

void read_kernel_key(const YamlValue& entry, KernelJob& job) {
  const std::string& name = entry.name();
  if (name == "name") job.name = entry.text();
  if (name == "kernel") job.problem.kernel = entry.parse(parse_kernel);
  if (name == "n") job.problem.n = entry.parse(count_up_to(max_order));
  if (name == "block") job.problem.block = entry.parse(count_up_to(max_block));
  if (name == "precision") job.problem.precision = entry.parse(parse_precision);
  if (name == "placement") job.placement = entry.parse(parse_placement);
  if (name == "ranks") job.ranks = entry.parse(count_up_to(max_ranks));
  if (name == "max_nodes") job.most_nodes = entry.parse(count_up_to(max_ranks));
  if (name == "time_limit") job.time_limit = entry.parse(parse_duration);
  for (const OptionKey& key : option_keys) {
    if (name == key.name) entry.parse([&](std::string_view text) { key.parse(text, job.problem); });
  }
  if (name != "nodes") return;
  for (const YamlValue& item : entry.items()) {
    std::ranges::copy(item.parse([](const std::string& text) {
      std::vector<int> counts;
      for (const std::string& each : expand_range(text, Dimension::count))
        counts.push_back(parse_count(each, 1, max_ranks));
      return counts;
    }),
                      std::back_inserter(job.nodes));
  }
}

void add_kernel_jobs(const YamlValue& item, JobList& list, Trace& trace) {
  std::vector<std::string> names = {"name",      "kernel",     "n",     "nodes",     "count", "submit",
                                    "max_nodes", "time_limit", "ranks", "placement", "block", "precision"};
  for (const OptionKey& key : option_keys) names.emplace_back(key.name);
  std::erase(names, "matrix");
  if (!item.is_mapping()) item.fail("expected one trace, or jobs like {kernel: pdgemm, n: 8192, nodes: 2}");
  const std::vector<YamlValue> entries = item.entries(names);
  KernelJob& job = list.kernels.emplace_back();
  job.place = item.place();
  for (const YamlValue& entry : entries) read_kernel_key(entry, job);
  if (job.problem.kernel.empty() || job.problem.n == 0 || job.nodes.empty() == (job.ranks == 0)) {
    item.fail(R"(a job needs "kernel", "n", and either "nodes" or "ranks")");
  }
  for (const OptionKey& key : option_keys) {
    const YamlValue* entry = find_entry(entries, key.name);
    if (entry != nullptr && !key.applies_to(job.problem)) entry->fail(key.complaint());
  }
  if (job.name.empty()) job.name = fmt::format("{}-{}", job.problem.kernel, job.problem.n);
  const YamlValue* count_entry = find_entry(entries, "count");
  const YamlValue* submit_entry = find_entry(entries, "submit");
  const int count = count_entry != nullptr ? count_entry->parse(count_up_to(most_jobs)) : 1;
  const auto [first, last] =
      submit_entry != nullptr ? submit_entry->parse(parse_submissions) : std::pair<Seconds, Seconds>();
  if (trace.jobs.size() + count > most_jobs) item.fail(fmt::format("the list is over the limit of {} jobs", most_jobs));
  trace.queues.push_back(job.name);
  for (int i = 0; i < count; ++i) {
    LoggedJob logged{std::to_string(trace.jobs.size() + 1), item.line(), first + (last - first) * i / count};
    logged.nodes = job.nodes.empty() ? 0 : job.nodes[i % job.nodes.size()];
    logged.queue = static_cast<int>(trace.queues.size()) - 1;
    trace.add(std::move(logged));
  }
}

}  // namespace

JobList read_jobs(const YamlValue& entry, const std::filesystem::path& folder, const TimeZone& zone,
                  const Platform& platform) {
  if (!entry.is_list() && (!entry.is_mapping() || find_entry(entry.entries(), "kernel") == nullptr)) {
    return read_trace_key(entry, folder, zone, platform);
  }
  JobList list;
  const auto trace = std::make_shared<Trace>();
  trace->name = entry.file();
  trace->counts_nodes = trace->names_nodes = true;
  for (const YamlValue& item : entry.items()) add_kernel_jobs(item, list, *trace);
  std::ranges::stable_sort(trace->jobs, {}, &LoggedJob::submit);
  list.trace = trace;
  return list;
}

}  // namespace joulecast
