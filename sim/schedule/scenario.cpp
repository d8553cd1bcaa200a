#include "sim/schedule/scenario.hpp"

#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/split.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <set>

#include "sim/model/ledger.hpp"
#include "sim/schedule/signals/signal_keys.hpp"
#include "sim/sweep/product.hpp"

namespace joulecast {
namespace {

using Key = SweptKey<Setup>;

#define FIELD(name) [](Setup& setup) -> auto& { return setup.name; }

const PolicyKind* parse_policy(std::string_view text) {
  std::vector<std::string> names(policy_kinds.size());
  std::ranges::transform(policy_kinds, names.begin(), &PolicyKind::name);
  return &policy_kinds.at(parse_choice("policy", text, names));
}

Watts parse_node_power(std::string_view text) { return Watts(parse_quantity(text, Dimension::power, 0, 1e5)); }

template <class Parser>
auto or_none(Parser parser) {
  return
      [parser](std::string_view text) { return same_word(text, "none") ? std::nullopt : std::optional(parser(text)); };
}

JobPower parse_job_power(std::string_view text) {
  if (!text.empty() && std::isalpha(static_cast<unsigned char>(text.front())) != 0) return {{}, parse_kernel(text)};
  return {parse_node_power(text), ""};
}

Key signal_key(const char* name, SignalKind kind, SignalPointer Setup::* field, const SignalContext& context) {
  const auto read = [kind, field, &context](const YamlValue& item) {
    return std::vector<Key::Setting>{
        [field, signal = read_signal(item, kind, context)](Setup& into) { into.*field = signal; }};
  };
  return {name, nullptr, read, is_daily_profile};
}

Key forecast_key(const SignalContext& context) {
  const auto read = [&context](const YamlValue& item) -> std::vector<Key::Setting> {
    if (!item.is_mapping() && !item.is_list() && item.text().find_first_of("./ ") == std::string::npos) {
      static const std::array<std::string, 2> names = {"persistence", "perfect"};
      const bool is_perfect =
          item.parse([](std::string_view text) { return parse_choice("forecast", text, names); }) == 1;
      return {[is_perfect](Setup& into) { into.has_foresight = is_perfect; }};
    }
    return {[signal = read_signal(item, SignalKind::carbon, context)](Setup& into) { into.carbon_forecast = signal; }};
  };
  return {"forecast", nullptr, read, is_daily_profile};
}

/// In the order of the rows: the last key varies fastest.
std::vector<Key> swept_keys(const SignalContext& context) {
  const auto parse_start = [&context](std::string_view text) { return parse_instant(text, context.zone); };
  const auto parse_budget = [](std::string_view text) {
    return Watts(parse_quantity(text, Dimension::power, 0, 1e11));
  };
  const auto parse_pue = [](std::string_view text) { return parse_quantity(text, Dimension::ratio, 1, 10); };
  const auto parse_queue = [](std::string_view text) { return same_word(text, "all") ? "" : std::string(text); };
  return {
      platform_key<Setup>(context.folder),
      swept_key<Setup>("nodes", nullptr, count_up_to(most_nodes), FIELD(nodes), Dimension::count),
      swept_key<Setup>("processors_per_node", nullptr, count_up_to(1'000'000), FIELD(processors_per_node)),
      swept_key<Setup>("start", nullptr, parse_start, FIELD(start)),
      signal_key("carbon", SignalKind::carbon, &Setup::carbon, context),
      signal_key("price", SignalKind::price, &Setup::price, context),
      signal_key("solar", SignalKind::solar, &Setup::solar, context),
      swept_key<Setup>("pue", nullptr, parse_pue, FIELD(pue)),
      swept_key<Setup>("job_power", nullptr, parse_job_power, FIELD(job_power), Dimension::power),
      swept_key<Setup>("idle_power", nullptr, parse_node_power, FIELD(idle_power), Dimension::power),
      swept_key<Setup>("power_cap", nullptr, parse_power_cap, FIELD(power_cap), Dimension::power),
      swept_key<Setup>("power_budget", nullptr, or_none(parse_budget), FIELD(power_budget), Dimension::power),
      swept_key<Setup>("idle_shutdown", nullptr, or_none(parse_duration), FIELD(idle_shutdown), Dimension::time),
      swept_key<Setup>("max_delay", nullptr, parse_duration, FIELD(max_delay), Dimension::time),
      forecast_key(context),
      swept_key<Setup>("suspend_cost", nullptr, or_none(parse_duration), FIELD(suspend_cost), Dimension::time),
      swept_key<Setup>("green_queue", nullptr, parse_queue, FIELD(green_queue)),
      swept_key<Setup>("policy", "[easy, least-carbon]", parse_policy, FIELD(policy)),
  };
}

void check_rows(const ScheduleScenario& scenario) {
  for (const Setup& row : scenario.rows) {
    check_policy(scenario, row);
    std::ignore = scenario.brief(row);
    const Trace& trace = *scenario.jobs_of(row).trace;
    for (const SignalPointer& signal : {row.carbon, row.price, row.solar, row.carbon_forecast}) {
      if (!signal) continue;
      if (signal->is_dated() && !row.start && !trace.origin) {
        throw InputError(scenario.place("jobs"),
                         fmt::format(R"(these jobs have no date, and {} has; add a line like "start: 2024-01-01")",
                                     signal->label().name));
      }
      const Instant start = scenario.supply(row).start;
      signal->require(start, start + trace.jobs.back().submit + std::max(trace.jobs.back().run, Seconds()));
    }
    if (const Cluster cluster = scenario.cluster(row); cluster.headroom() < Watts()) {
      throw InputError(scenario.place("power_budget"),
                       fmt::format("{} nodes without a job draw up to {}; raise it, or use fewer nodes", cluster.nodes,
                                   format_quantity((cluster.nodes * cluster.most_rest()).value, Dimension::power)));
    }
  }
}

}  // namespace

Setup Setup::essence() const {
  Setup setup = *this;
  if (!policy->plans()) setup.has_foresight = false;
  if (policy->aim != Aim::carbon) setup.carbon_forecast = nullptr;
  if (policy->aim != Aim::windows) setup.green_queue.clear();
  if (!policy->moves_work()) setup.suspend_cost.reset();
  if (policy->aim == Aim::replay) {
    setup.power_budget = setup.power_cap = std::nullopt;
    setup.idle_shutdown.reset();
  }
  return setup;
}

Setup Setup::baseline() const {
  Setup setup = *this;
  setup.policy = baseline_policy;
  return setup.essence();
}

std::optional<int> ScheduleScenario::processors_per_node(const Setup& setup) const {
  const Trace& trace = *jobs_of(setup).trace;
  if (setup.processors_per_node || trace.counts_nodes) return setup.processors_per_node;
  // One count for all rows, so that a sweep of "nodes" keeps the size of a node.
  const std::optional<int> nodes = trace.nodes ? trace.nodes : std::ranges::max(rows, {}, &Setup::nodes).nodes;
  if (nodes && trace.processors && (trace.nodes || *trace.processors % *nodes == 0))
    return (*trace.processors - 1) / *nodes + 1;
  if (nodes && trace.widest <= *nodes) return 1;
  return setup.platform->node.sockets * setup.platform->socket.cores;
}

bool ScheduleScenario::asks_for_bounds() const {
  return wants_bounds.value_or(std::ranges::any_of(rows, [](const Setup& row) { return row.policy->moves_work(); }));
}

Cluster ScheduleScenario::cluster(const Setup& setup) const {
  const Trace& trace = *jobs_of(setup).trace;
  const Platform& platform = *setup.platform;
  int nodes = trace.nodes.value_or(trace.nodes_seen > 0 ? trace.nodes_seen : platform.nodes);
  if (const auto each = processors_per_node(setup); each && trace.processors)
    nodes = std::min(most_nodes, (*trace.processors - 1) / *each + 1);
  return {setup.nodes.value_or(nodes), setup.idle_power.value_or(idle_node(platform)),
          setup.power_budget,          setup.suspend_cost,
          setup.idle_shutdown,         platform.shutdown};
}

Supply ScheduleScenario::supply(const Setup& setup) const {
  const Instant undated = moments_of(cctz::civil_second(2024, 1, 1), zone).first;
  return {setup.start.value_or(jobs_of(setup).trace->origin.value_or(undated)),
          setup.carbon,
          setup.price,
          setup.solar,
          windows,
          setup.pue};
}

Brief ScheduleScenario::brief(const Setup& setup) const {
  using Sight = Forecast::Sight;
  const std::vector<std::string>& queues = jobs_of(setup).trace->queues;
  Brief brief{setup.max_delay, supply(setup).start, windows,
              std::vector<bool>(queues.size(), setup.green_queue.empty())};
  std::vector<std::string> names;
  if (!setup.green_queue.empty()) boost::split(names, setup.green_queue, boost::is_any_of("+"));
  for (std::string& name : names) {
    boost::trim(name);
    if (!std::ranges::contains(queues, name)) throw InputError(place("green_queue"), unknown_queue(name, queues));
    for (std::size_t queue = 0; queue < queues.size(); ++queue)
      brief.is_green[queue] = brief.is_green[queue] || queues[queue] == name;
  }
  const Sight sight = setup.has_foresight ? Sight::perfect : Sight::persistence;
  brief.forecast = {setup.carbon, sight, setup.solar, sight, setup.pue, zone};
  if (setup.policy->aim == Aim::cost) {
    brief.forecast.signal = setup.price;
    if (!setup.has_foresight) brief.forecast.sight = Sight::day_ahead;
  } else if (setup.carbon_forecast) {
    brief.forecast.signal = setup.carbon_forecast;
    brief.forecast.sight = Sight::perfect;
  }
  return brief;
}

void check_policy(const ScheduleScenario& scenario, const Setup& row) {
  const auto need = [&](bool is_given, const char* line) {
    if (is_given) return;
    throw InputError(scenario.place("policy"), fmt::format(R"({} needs a line like "{}")", row.policy->name, line));
  };
  if (row.policy->aim == Aim::carbon) need(row.carbon != nullptr, "carbon: FILE.csv");
  if (row.policy->aim == Aim::cost) need(row.price != nullptr, "price: FILE.csv");
  if (row.policy->aim == Aim::windows) need(scenario.windows != nullptr, "green_windows: [10:00-14:00]");
  const Trace& trace = *scenario.jobs_of(row).trace;
  if (row.policy->aim == Aim::replay &&
      std::ranges::none_of(trace.jobs, [](const LoggedJob& job) { return job.wait >= Seconds(); })) {
    throw InputError(scenario.place("policy"),
                     "these jobs have no start times for recorded to replay; remove that policy");
  }
  if (row.carbon_forecast && !row.carbon)
    throw InputError(scenario.place("forecast"), R"(a file here forecasts carbon; add "carbon")");
}

ScheduleScenario read_schedule(const YamlValue& root, const std::filesystem::path& folder, Purpose purpose) {
  SignalContext context{folder, {}, {}};
  std::vector<Key> keys = swept_keys(context);
  if (purpose == Purpose::submit) keys.back().example = nullptr;
  std::vector<std::string> names = {"format", "kind", "jobs", "timezone", "green_windows", "bounds"};
  for (const Key& key : keys) names.push_back(key.name);
  const std::vector<YamlValue> entries = root.entries(names);

  ScheduleScenario scenario;
  scenario.places[""] = root.place();
  for (const YamlValue& entry : entries) scenario.places[entry.name()] = entry.place();
  if (const YamlValue* entry = find_entry(entries, "timezone"))
    scenario.zone = context.zone = entry->parse(parse_time_zone);
  if (const YamlValue* entry = find_entry(entries, "bounds")) scenario.wants_bounds = entry->parse(parse_yes_or_no);
  if (const YamlValue* entry = find_entry(entries, "green_windows")) {
    context.windows = read_windows(*entry);
    scenario.windows = window_signal({}, context.windows, 1, 0, context.zone);
  }
  const YamlValue* jobs = find_entry(entries, "jobs");
  if (jobs == nullptr && purpose == Purpose::simulate) fail_for_missing(root, "jobs", "trace.swf");
  std::set<Setup> seen;
  for (const Setup& row : product_of(root, entries, keys, most_schedule_rows)) {
    if (seen.insert(row).second) scenario.rows.push_back(row);
    const auto [list, is_new] = scenario.jobs.try_emplace(row.platform.get());
    if (is_new && jobs != nullptr) list->second = read_jobs(*jobs, folder, context.zone, *row.platform);
  }
  if (purpose == Purpose::simulate) check_rows(scenario);
  return scenario;
}

}  // namespace joulecast
