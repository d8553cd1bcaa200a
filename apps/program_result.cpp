#include "apps/program_result.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <ranges>

#include "apps/advice.hpp"
#include "apps/result_table.hpp"
#include "sim/io/input_error.hpp"
#include "sim/io/values.hpp"
#include "sim/model/feasibility.hpp"
#include "sim/model/noise.hpp"
#include "sim/sweep/results.hpp"

namespace joulecast {
namespace {

struct Share {
  const char* column;
  const char* meaning;
  double value;  // of the ranks' time
};

std::array<Share, 6> shares_of(const ProgramResult& result, const ProgramPrediction& predicted) {
  const Bill& bill = predicted.prediction.bill;
  const Seconds all = bill.time * result.run.ranks;
  Seconds in_mpi;
  for (const CallTime& each : predicted.calls) in_mpi += each.time;
  return {{{"blas_share", "BLAS, priced by the model", predicted.blas / all},
           {"host_timed_share", "other computation, timed here", predicted.other_computation / all},
           {"mpi_share", "MPI, with its waiting", in_mpi / all},
           {"sleep_share", "asleep", predicted.asleep / all},
           {"ended_share", "ended before the last rank", predicted.ended / all},
           {"noise_share", "system noise", 1 - 1 / noise_stretch(result.platform, bill.exposed_nodes)}}};
}

std::string percent(double share) { return fmt::format("{:.1f} %", 100 * share); }

std::string call_table(const ProgramResult& result, const ProgramPrediction& predicted) {
  constexpr std::ptrdiff_t most = 8;
  std::vector<std::vector<std::string>> lines = {{"call", "count", "s per rank", "share"}};
  for (const CallTime& each : predicted.calls | std::views::take(most)) {
    const Seconds mean = each.time / result.run.ranks;
    if (mean == Seconds()) break;
    lines.push_back(
        {each.name, std::to_string(each.calls), digits(mean.value), percent(mean / predicted.prediction.bill.time)});
  }
  return lines.size() == 1 ? "" : aligned(lines, "<>>>") + "\n";
}

}  // namespace

Record ProgramResult::record() const {
  Record record = {{"program", name},
                   {"platform", platform.name},
                   {"ranks", long{run.ranks}},
                   {"nodes", long{nodes_needed(run.ranks, placement)}},
                   {"placement", to_text(placement)},
                   {"power_cap_w", cell_of(run.throttle.power_cap)},
                   {"frequency_ghz", cell_of(run.throttle.frequency, 1e9)},
                   {"status", status},
                   {"exit_status", long{exit_status}},
                   {"standing", to_text(weakest_standing(platform))},
                   {"blas_skipped", flag(run.skips_blas)}};
  const ProgramPrediction figures = predicted.value_or(ProgramPrediction());
  const Bill& bill = figures.prediction.bill;
  const auto figure = [&](double value) { return predicted ? Cell(value) : Cell(); };
  record.append_range(bill_record(predicted.transform([](const auto& each) { return each.prediction; })));
  record.insert(record.end(), {{"flops", figure(figures.prediction.tally.flops.value)},
                               {"waiting_j", figure(bill.waiting_part.value)},
                               {"host_ratio", figure(figures.host_ratio)}});
  for (const Share& share : shares_of(*this, figures)) record.push_back({share.column, figure(share.value)});
  return record;
}

std::vector<Record> ProgramResult::call_records() const {
  if (!predicted) return {};
  std::vector<Record> records;
  for (const CallTime& each : predicted->calls) {
    const Seconds mean = each.time / run.ranks;
    records.push_back({{"call", each.name},
                       {"count", each.calls},
                       {"time_s", mean.value},
                       {"share", mean / predicted->prediction.bill.time}});
  }
  return records;
}

std::vector<Record> ProgramResult::node_records() const {
  if (!predicted) return {};
  return node_figures(platform, Layout(run.ranks, placement), predicted->prediction.bill);
}

std::vector<Record> ProgramResult::socket_records() const {
  if (!predicted) return {};
  return socket_figures(Layout(run.ranks, placement), predicted->prediction.bill);
}

std::vector<std::string> caveats(const ProgramResult& result, const ProgramPrediction& predicted) {
  const Platform& platform = result.platform;
  std::vector<std::string> all = {scope_caveat(platform.gpu.per_node > 0)};
  if (predicted.exit_status != 0)
    all.push_back(
        fmt::format("The program ended with status {}, so it may have stopped early.", predicted.exit_status));
  const auto is_measured = [&](const char* key) { return platform.provenance.at(key).standing == Standing::measured; };
  const char* const source =
      is_measured("programs.plain_speedup") ? "by one loop, timed on both" : "by one loop, whose rate there is assumed";
  all.push_back(fmt::format(
      "Other computation is taken to last {:.3g} times as long there as here, at the base clock ({}). Its memory "
      "traffic is not seen.",
      predicted.host_ratio, result.run.host_ratio ? "given" : source));
  if (predicted.blas > Seconds() && !is_measured("programs.blas_speedup"))
    all.emplace_back("The BLAS is priced at the rate of whole solvers, for its own was not calibrated.");
  if (result.run.skips_blas) all.emplace_back("BLAS arithmetic was skipped, so the program's own results are wrong.");
  all.append_range(platform_caveats(platform, result.run.throttle.is_set()));
  if (platform.calibrated && !platform.calibrated->ranks.holds(result.run.ranks)) {
    all.push_back(fmt::format("{} was fitted on {} to {} ranks; this run lies outside that.", platform.name,
                              platform.calibrated->ranks.least, platform.calibrated->ranks.most));
  }
  const Bytes on_node =
      predicted.memory * std::min(result.run.ranks, ranks_per_node(result.placement)) / result.run.ranks;
  if (on_node > platform.node.memory) {
    all.push_back(fmt::format("The ranks of a node held about {}, and it has {}.",
                              format_quantity(on_node.value, Dimension::size, 3),
                              format_quantity(platform.node.memory.value, Dimension::size, 3)));
  }
  return all;
}

std::string headline(const ProgramResult& result, const ProgramPrediction& predicted) {
  const Bill& bill = predicted.prediction.bill;
  const std::string throttle = to_text(result.run.throttle);
  return fmt::format("{} on {} of {} ({} as {}{}{}) takes {} s and {} J at the plug.", printable(result.name),
                     counted(nodes_needed(result.run.ranks, result.placement), "node"), result.platform.name,
                     counted(result.run.ranks, "rank"), to_text(result.placement), throttle.empty() ? "" : ", ",
                     throttle, digits(bill.time.value), digits(bill.wall.value));
}

std::string summary(const ProgramResult& result, const ProgramPrediction& predicted) {
  const Bill& bill = predicted.prediction.bill;
  std::string text = fmt::format(
      "{}\n\nenergy   {} J: package {}, DRAM {}{}\n         static {}, dynamic {}, of which waiting {}\n"
      "power    {} W in the mean, {} W at the peak\n\n",
      headline(result, predicted), digits(bill.energy().value), digits(bill.package.value), digits(bill.dram.value),
      bill.gpu > Joules() ? ", idle GPUs " + digits(bill.gpu.value) : "", digits(bill.static_part.value),
      digits((bill.energy() - bill.static_part).value), digits(bill.waiting_part.value),
      digits((bill.energy() / bill.time).value), digits(bill.peak_power.value));
  std::vector<std::vector<std::string>> lines = {{"the ranks' time", "share"}};
  for (const Share& share : shares_of(result, predicted)) {
    if (lines.size() <= 3 || share.value >= 0.0005) lines.push_back({share.meaning, percent(share.value)});
  }
  return fmt::format("{}{}\n{}{}\n", text, aligned(lines, "<>"), call_table(result, predicted),
                     fmt::join(caveats(result, predicted), "\n"));
}

}  // namespace joulecast
