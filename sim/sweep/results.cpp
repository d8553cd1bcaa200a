#include "sim/sweep/results.hpp"

#include <cmath>
#include <stdexcept>

#include "kernels/kernel_list.hpp"
#include "sim/io/option_keys.hpp"
#include "sim/io/values.hpp"
#include "sim/model/feasibility.hpp"
#include "sim/model/ledger.hpp"
#include "sim/model/parameters.hpp"

namespace joulecast {
namespace {

Record configuration_record(const Result& result) {
  const Configuration& run = result.asked.configuration;
  const Problem& problem = run.problem;
  return {{"kernel", problem.kernel},
          {"precision", to_text(problem.precision)},
          {"n", long{problem.n}},
          {"block", kernel_named(problem.kernel).has_block ? Cell(long{problem.block}) : Cell()},
          {"grid", to_text(problem.grid)},
          {"ranks", long{run.ranks}},
          {"nodes", long{nodes_needed(run.ranks, run.placement)}},
          {"placement", to_text(run.placement)},
          {"power_cap_w", cell_of(run.throttle.power_cap)},
          {"frequency_ghz", cell_of(run.throttle.frequency, 1e9)}};
}

Record part_record(const Result& result, const Record& fields) {
  Record opening = configuration_record(result);
  opening.push_back({"platform", result.asked.platform->name});
  opening.append_range(fields);
  return joined(opening, option_record(result.asked.configuration.problem));
}

Record node_fields(int node, int ranks, const SocketEnergy& energy, Joules wall) {
  return {{"node", long{node}},
          {"node_ranks", long{ranks}},
          {"energy_j", (energy.package + energy.dram + energy.gpu).value},
          {"package_j", energy.package.value},
          {"dram_j", energy.dram.value},
          {"wall_j", wall.value},
          {"gpu_j", energy.gpu.value}};
}

Record socket_fields(int node, int socket, int ranks, const SocketEnergy& energy) {
  return {{"node", long{node}},
          {"socket", long{socket}},
          {"socket_ranks", long{ranks}},
          {"energy_j", (energy.package + energy.dram).value},
          {"package_j", energy.package.value},
          {"dram_j", energy.dram.value},
          {"mean_clock_ghz", ranks > 0 ? Cell(energy.mean_clock.value / 1e9) : Cell()}};
}

std::vector<Record> part_records(const Result& result, std::vector<Record> figures) {
  for (Record& each : figures) each = part_record(result, each);
  return figures;
}

Layout layout_of(const Result& result) {
  return {result.asked.configuration.ranks, result.asked.configuration.placement};
}

/// What a scaling study compares.
Record scaling_record(const Result& result, const Prediction& prediction) {
  const Problem& problem = result.asked.configuration.problem;
  const Bill& bill = prediction.bill;
  const auto figure = [&](bool applies, double value) { return result.prediction && applies ? Cell(value) : Cell(); };
  const Joules dynamic = bill.energy() - bill.static_part;
  const Joules gpu_dynamic = bill.gpu - bill.gpu_static;
  const bool has_setup = bill.setup_time > Seconds();
  const Seconds solve = bill.time - bill.setup_time;
  const Joules solve_dynamic = bill.energy() - bill.setup_energy - bill.static_part * (solve / bill.time);
  const bool iterates = prediction.iterations.has_value();
  const int iterations = prediction.iterations.value_or(Iterations{1}).count;
  return {{"scaling", problem.n_per_rank > 0 ? "weak" : "strong"},
          {"n_per_rank", problem.n_per_rank > 0 ? Cell(long{problem.n_per_rank}) : Cell()},
          {"unknowns", unknowns_of(problem) < 1e18 ? Cell(std::lround(unknowns_of(problem))) : Cell()},
          {"setup_time_s", figure(has_setup, bill.setup_time.value)},
          {"setup_j", figure(has_setup, bill.setup_energy.value)},
          {"solve_time_s", figure(has_setup, solve.value)},
          {"solve_j", figure(has_setup, (bill.energy() - bill.setup_energy).value)},
          {"iteration_time_s", figure(iterates, solve.value / iterations)},
          {"dynamic_j_per_iteration", figure(iterates, solve_dynamic.value / iterations)},
          {"dynamic_j_per_unknown", figure(true, dynamic.value / unknowns_of(problem))},
          {"cpu_static_j", figure(true, (bill.static_part - bill.gpu_static).value)},
          {"cpu_dynamic_j", figure(true, (dynamic - gpu_dynamic).value)},
          {"gpu_static_j", figure(true, bill.gpu_static.value)},
          {"gpu_dynamic_j", figure(true, gpu_dynamic.value)},
          {"gpu_peak_w", figure(problem.sparse.device == Device::gpu, bill.gpu_peak_power.value)}};
}

}  // namespace

Standing weakest_standing(const Platform& platform) {
  if (count_values(platform, Standing::assumed) > 0) return Standing::assumed;
  return count_values(platform, Standing::published) > 0 ? Standing::published : Standing::measured;
}

const Prediction& Result::predicted() const {
  if (!prediction) throw std::logic_error("a row without figures was compared");
  return *prediction;
}

Cost Result::cost() const {
  const Bill& bill = predicted().bill;
  return {bill.time, bill.energy(), bill.wall};
}

Watts Result::peak_at_plug() const {
  const Configuration& run = asked.configuration;
  const Seconds second(1);
  return wall_energy(*asked.platform, predicted().bill.peak_power * second, second,
                     nodes_needed(run.ranks, run.placement)) /
         second;
}

Record bill_record(const std::optional<Prediction>& predicted) {
  const Prediction prediction = predicted.value_or(Prediction());
  const Bill& bill = prediction.bill;
  const auto figure = [&](double value) { return predicted ? Cell(value) : Cell(); };
  return {{"time_s", figure(bill.time.value)},
          {"energy_j", figure(bill.energy().value)},
          {"package_j", figure(bill.package.value)},
          {"dram_j", figure(bill.dram.value)},
          {"gpu_j", figure(bill.gpu.value)},
          {"static_j", figure(bill.static_part.value)},
          {"dynamic_j", figure((bill.energy() - bill.static_part).value)},
          {"wall_j", figure(bill.wall.value)},
          {"mean_power_w", figure((bill.energy() / bill.time).value)},
          {"peak_power_w", figure(bill.peak_power.value)},
          {"gflops", figure((prediction.useful_flops / bill.time).value / 1e9)},
          {"gflops_per_w", figure((prediction.useful_flops / bill.energy()).value / 1e9)}};
}

Record result_record(const Result& result) {
  const Prediction prediction = result.prediction.value_or(Prediction());
  const Bill& bill = prediction.bill;
  const auto figure = [&](double value) { return result.prediction ? Cell(value) : Cell(); };
  const auto mark = [&](bool Merit::* which) { return result.merit ? flag((*result.merit).*which) : Cell(); };
  Record record = configuration_record(result);
  record.push_back({"status", result.status});
  record.append_range(bill_record(result.prediction));
  record.insert(record.end(), {{"sampling_error", figure(prediction.sampling_error)},
                               {"pareto", mark(&Merit::pareto)},
                               {"platform", result.asked.platform->name},
                               {"standing", to_text(weakest_standing(*result.asked.platform))},
                               {"extrapolated", flag(result.asked.extrapolated())},
                               {"fidelity", to_text(result.fidelity)},
                               {"flops", figure(prediction.tally.flops.value)},
                               {"bytes", figure(prediction.tally.bytes.value)},
                               {"residual", prediction.residual ? Cell(*prediction.residual) : Cell()},
                               {"waiting_j", figure(bill.waiting_part.value)},
                               {"waiting_share", figure(bill.waiting_share)},
                               {"peak_wall_w", result.prediction ? Cell(result.peak_at_plug().value) : Cell()},
                               {"within_limits", mark(&Merit::within_limits)},
                               {"recommended", mark(&Merit::recommended)},
                               {"tied", mark(&Merit::tied)}});
  record = joined(joined(record, option_record(result.asked.configuration.problem, prediction.iterations)),
                  tuned_record(prediction.tuned, prediction.tally.switches));
  record.push_back({"low_clock_share", prediction.tuned ? Cell(bill.low_clock_share) : Cell()});
  return joined(record, scaling_record(result, prediction));
}

std::vector<Record> node_figures(const Platform& platform, const Layout& layout, const Bill& bill) {
  std::vector<Record> records;
  for (int node = 0; node < layout.nodes(); ++node) {
    SocketEnergy sum;
    sum.gpu = bill.gpu_static / layout.nodes();
    int ranks = 0;
    for (int socket = node * layout.sockets_per_node(); socket < (node + 1) * layout.sockets_per_node(); ++socket) {
      sum.package += bill.sockets[socket].package;
      sum.dram += bill.sockets[socket].dram;
      sum.gpu += bill.sockets[socket].gpu;
      ranks += layout.ranks_on(socket);
    }
    records.push_back(
        node_fields(node, ranks, sum, wall_energy(platform, sum.package + sum.dram + sum.gpu, bill.time, 1)));
  }
  return records;
}

std::vector<Record> socket_figures(const Layout& layout, const Bill& bill) {
  std::vector<Record> records;
  records.reserve(layout.sockets());
  for (int socket = 0; socket < layout.sockets(); ++socket) {
    records.push_back(socket_fields(socket / layout.sockets_per_node(), socket % layout.sockets_per_node(),
                                    layout.ranks_on(socket), bill.sockets[socket]));
  }
  return records;
}

std::vector<Record> node_records(const Result& result) {
  if (!result.prediction) return {};
  return part_records(result, node_figures(*result.asked.platform, layout_of(result), result.prediction->bill));
}

std::vector<Record> socket_records(const Result& result) {
  if (!result.prediction) return {};
  return part_records(result, socket_figures(layout_of(result), result.prediction->bill));
}

Record node_columns(const Result& result) { return part_record(result, node_fields(0, 0, {}, {})); }

Record socket_columns(const Result& result) { return part_record(result, socket_fields(0, 0, 0, {})); }

}  // namespace joulecast
