#include "apps/comparison_records.hpp"

#include <algorithm>

#include "sim/io/option_keys.hpp"
#include "sim/io/values.hpp"

namespace joulecast {
namespace {

Record record_of(const Comparison& each) {
  const MeasuredRun& run = each.run;
  const Configuration& asked = run.configuration;
  Record record = {
      {"run", run.name},
      {"kernel", asked.problem.kernel},
      {"precision", to_text(asked.problem.precision)},
      {"n",
       each.time && (asked.problem.n > 0 || run.activity != Activity::program) ? Cell(long{asked.problem.n}) : Cell()},
      {"ranks", long{asked.ranks}},
      {"nodes", long{run.nodes}},
      {"placement", to_text(asked.placement)},
      {"covers", each.covers}};
  const auto add = [&](const std::optional<Pair>& pair, const char* measured, const char* predicted,
                       const char* error) {
    record.insert(record.end(), {{measured, pair ? Cell(pair->measured) : Cell()},
                                 {predicted, pair ? Cell(pair->predicted) : Cell()},
                                 {error, pair ? Cell(pair->error()) : Cell()}});
  };
  add(each.time, "measured_time_s", "predicted_time_s", "time_error");
  add(each.power, "measured_power_w", "predicted_power_w", "power_error");
  add(each.energy, "measured_energy_j", "predicted_energy_j", "energy_error");
  record.insert(record.end(), {{"power_cap_w", cell_of(asked.throttle.power_cap)},
                               {"frequency_ghz", cell_of(asked.throttle.frequency, 1e9)}});
  return joined(record, option_record(asked.problem));
}

Record record_of(const ErrorSummary& summary) {
  return {{"kernel", summary.kernel},       {"quantity", summary.quantity},   {"runs", long{summary.runs}},
          {"median_error", summary.median}, {"p90_error", summary.ninetieth}, {"worst_error", summary.worst},
          {"median_bias", summary.bias}};
}

template <class Item>
std::vector<Record> all_records(const std::vector<Item>& items) {
  std::vector<Record> records(items.size());
  std::ranges::transform(items, records.begin(), [](const Item& item) { return record_of(item); });
  return records;
}

}  // namespace

std::vector<Record> records_of(const std::vector<Comparison>& comparisons) { return all_records(comparisons); }
std::vector<Record> records_of(const std::vector<ErrorSummary>& summaries) { return all_records(summaries); }

}  // namespace joulecast
