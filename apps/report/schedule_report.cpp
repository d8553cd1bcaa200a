#include <fmt/compile.h>
#include <fmt/format.h>

#include <cmath>
#include <utility>

#include "apps/report/page.hpp"
#include "apps/report/report.hpp"
#include "apps/schedule_summary.hpp"

namespace joulecast {
namespace {

using Json = nlohmann::ordered_json;

/// Long series go in as one text, which is far quicker to make than an array.
template <class Value>
std::string series_of(std::size_t size, const Value& value) {
  fmt::memory_buffer text;
  for (std::size_t i = 0; i < size; ++i)
    fmt::format_to(fmt::appender(text), FMT_COMPILE("{} "), static_cast<float>(value(i)));
  return fmt::to_string(text);
}

Json page_signal(const SignalPointer& signal, const Supply& supply, const Timeline& timeline, double unit) {
  if (!signal) return nullptr;
  const auto edge = [&](std::size_t i) { return static_cast<double>(i) * timeline.step; };
  const Steps steps = signal->over(supply.start, Seconds(), edge(timeline.power.size()));
  return series_of(timeline.power.size(), [&](std::size_t i) { return steps.mean(edge(i), edge(i + 1)) / unit; });
}

/// Each is its begin and length in hundredths of a step, its first node, its nodes, and its wait in seconds.
void add_bars(Json& page, const Timeline& timeline, const Trace& trace) {
  fmt::memory_buffer numbers;
  std::string ids;
  const auto ticks = [&](Seconds time) { return std::lround(100 * (time / timeline.step)); };
  for (const Bar& bar : timeline.bars) {
    fmt::format_to(fmt::appender(numbers), FMT_COMPILE("{} {} {} {} {} "), ticks(bar.begin),
                   ticks(bar.end) - ticks(bar.begin), bar.nodes.first, bar.nodes.end - bar.nodes.first,
                   std::lround(bar.wait.value));
    ids += printable(trace.jobs[bar.source].id.substr(0, 40)) + '\n';
  }
  page["bars"] = fmt::to_string(numbers);
  page["ids"] = std::move(ids);
}

Json page_timeline(const ScheduleScenario& scenario, const ScheduleRow& row, const Timeline& timeline) {
  const Supply& supply = row.run->supply;
  Json page = {{"start", supply.start.since_1970.value},
               {"step", timeline.step.value},
               {"drawn_share", timeline.drawn_share},
               {"power", series_of(timeline.power.size(), [&](std::size_t i) { return timeline.power[i] / 1e3; })},
               {"carbon", page_signal(supply.carbon, supply, timeline, 1e-3 / kilowatt_hour.value)},
               {"price", page_signal(supply.price, supply, timeline, 1e-3 / kilowatt_hour.value)},
               {"solar", page_signal(supply.solar, supply, timeline, 1e3 * supply.pue)},
               {"windows", Json::array()}};
  // Beyond a few years, no window would be as wide as a pixel.
  if (supply.windows && row.run->makespan < 1500 * day) {
    supply.windows->over(supply.start, Seconds(), row.run->makespan)
        .for_each(Seconds(), never, [&](Seconds begin, Seconds end, double is_open) {
          if (is_open > 0 && page["windows"].size() < 10'000) page["windows"].push_back({begin.value, end.value});
        });
  }
  add_bars(page, timeline, *scenario.jobs_of(row.setup).trace);
  return page;
}

/// The zone's offset from UTC, from each of its changes on. A browser's own tables need not agree with ours.
Json page_offsets(const ScheduleScenario& scenario, const ScheduleStudy& study) {
  const auto [first, last] =
      std::ranges::minmax(study.rows, {}, [](const ScheduleRow& row) { return row.run->supply.start; });
  Json offsets = Json::array();
  Instant time{std::floor(first.run->supply.start.since_1970 / hour) * hour};
  for (Seconds offset = never; time <= last.run->supply.start + study.span; time = time + hour) {
    const Seconds before = std::exchange(offset, offset_at(time, scenario.zone));
    if (before != offset) offsets.push_back({time.since_1970.value, offset.value});
  }
  return offsets;
}

}  // namespace

std::string schedule_report(const std::string& name, const ScheduleScenario& scenario, const ScheduleStudy& study,
                            const ScheduleSummary& summary) {
  std::vector<Record> records;
  Json timelines = Json::array();
  for (const ScheduleRow* row : summary.rows) {
    Record& record = records.emplace_back(schedule_record(scenario, study, *row));
    record.push_back({"label", summary.labels[records.size() - 1]});
    record.push_back({"moves_work", flag(row->setup.policy->moves_work())});
    if (const auto& timeline = row->run->timeline) timelines.push_back(page_timeline(scenario, *row, *timeline));
  }
  Json data = {
      {"findings", summary.findings}, {"results", page_table(records)}, {"offsets", page_offsets(scenario, study)},
      {"zone", scenario.zone.name()}, {"caveats", summary.caveats},     {"platforms", Json::array()}};
  data["timelines"] = std::move(timelines);
  for (const auto& entry : scenario.jobs) data["platforms"].push_back(page_platform(*entry.first));
  return report_page(name, summary.findings.front(), data, assets::schedule_script);
}

}  // namespace joulecast
