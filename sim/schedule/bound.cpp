#include "sim/schedule/bound.hpp"

#include <lemon/network_simplex.h>
#include <lemon/static_graph.h>

#include <algorithm>
#include <cassert>
#include <cmath>
#include <map>
#include <numeric>
#include <tuple>

namespace joulecast {
namespace {

/// Beyond this, jobs of one power, with the same periods and about the same length, are treated as one.
constexpr long most_exact_arcs = 1'000'000;

struct Period {
  Seconds begin;
  Seconds end;
  double value;  // of a joule at the plug
  Watts sun;     // at the plug
};

/// Those in which the signals are known. One begins at the end of the span.
std::vector<Period> periods_of(const BoundProblem& problem, const Signal& signal) {
  const Supply& supply = problem.supply;
  const Seconds last = std::max(problem.span, std::ranges::max(problem.deadlines));
  const Steps values = signal.over(supply.start, Seconds(), last);
  Steps sun;
  if (supply.solar) sun = supply.solar->over(supply.start, Seconds(), last);
  sun.extend(last, 0);
  std::vector<Period> periods;
  for (const auto& [from, to] : {std::pair(Seconds(), problem.span), std::pair(problem.span, last)}) {
    values.for_each(from, to, [&](Seconds first, Seconds until, double value) {
      sun.for_each(first, until, [&](Seconds begin, Seconds end, double watts) {
        if (!std::isnan(value + watts)) periods.push_back({begin, end, value * supply.pue, Watts(watts / supply.pue)});
      });
    });
  }
  return periods;
}

/// A job as a fluid.
struct Fluid {
  double node_seconds;
  int width;
  Watts extra;  // of a node, above its least at rest
};

Fluid fluid_of(const Job& job, const Cluster& cluster) {
  const auto extra = [&](Watts power) { return cluster.node_power(power, job.share) - cluster.least_rest(); };
  Fluid fluid{job.nodes * job.run.value, job.nodes, extra(job.power)};
  if (job.shapes == nullptr) return fluid;
  double joules = fluid.node_seconds * fluid.extra.value;
  for (const Shape& shape : *job.shapes) {
    fluid.node_seconds = std::min(fluid.node_seconds, shape.nodes * shape.time.value);
    fluid.width = std::max(fluid.width, shape.nodes);
    joules = std::min(joules, shape.nodes * shape.time.value * extra(shape.power).value);
  }
  fluid.extra = Watts(joules / fluid.node_seconds);
  return fluid;
}

/// A flow problem in real numbers, which LEMON solves in whole ones. Node 0 takes all that the others supply.
class Network {
 public:
  int add_node(double supply) {
    supplies_.push_back(supply);
    return static_cast<int>(supplies_.size()) - 1;
  }

  /// In the order of their first nodes.
  void add_arc(int from, int to, double capacity, double cost) {
    ends_.emplace_back(from, to);
    capacities_.push_back(capacity);
    costs_.push_back(cost);
  }

  /// Supplies are rounded down and capacities up, so that a feasible problem stays so.
  [[nodiscard]] double least_cost() const {
    using Graph = lemon::StaticDigraph;
    const double total = std::reduce(supplies_.begin(), supplies_.end());
    double dearest = 0;
    for (const double cost : costs_) dearest = std::max(dearest, std::abs(cost));
    if (total <= 0 || dearest == 0) return 0;
    const double flow_unit = total / 0x1p50;
    const double cost_unit = dearest / 0x1p30;
    Graph graph;
    graph.build(static_cast<int>(supplies_.size()), ends_.begin(), ends_.end());
    Graph::NodeMap<long> supplies(graph, 0);
    for (int node = 1; node < graph.nodeNum(); ++node) {
      supplies[Graph::node(node)] = static_cast<long>(supplies_[node] / flow_unit);
      supplies[Graph::node(0)] -= supplies[Graph::node(node)];
    }
    Graph::ArcMap<long> capacities(graph);
    Graph::ArcMap<long> costs(graph);
    for (int arc = 0; arc < graph.arcNum(); ++arc) {
      capacities[Graph::arc(arc)] = static_cast<long>(std::min(capacities_[arc] * (1 + 1e-9), total) / flow_unit) + 1;
      costs[Graph::arc(arc)] = std::lround(costs_[arc] / cost_unit);
    }
    lemon::NetworkSimplex<Graph, long, long> solver(graph);
    [[maybe_unused]] const auto outcome = solver.supplyMap(supplies).upperMap(capacities).costMap(costs).run();
    assert(outcome == solver.OPTIMAL);
    double cost = 0;
    for (int arc = 0; arc < graph.arcNum(); ++arc)
      cost += costs_[arc] * flow_unit * static_cast<double>(solver.flow(Graph::arc(arc)));
    return cost;
  }

 private:
  std::vector<double> supplies_{0};
  std::vector<std::pair<int, int>> ends_;
  std::vector<double> capacities_;
  std::vector<double> costs_;
};

class BoundBuilder {
 public:
  BoundBuilder(const BoundProblem& problem, const Signal& signal)
      : problem_(problem),
        cluster_(problem.cluster),
        periods_(periods_of(problem, signal)),
        in_joules_(problem.supply.solar != nullptr) {}

  /// Puts the jobs into pools, and returns the number of arcs that those need.
  long pool_jobs() {
    long arcs = 0;
    for (std::size_t job = 0; job < problem_.jobs.size(); ++job) arcs += std::ssize(periods_for(job));
    const bool is_exact = arcs <= most_exact_arcs;
    arcs = 0;
    for (std::size_t job = 0; job < problem_.jobs.size(); ++job) {
      const std::span<const Period> periods = periods_for(job);
      const Job& each = problem_.jobs[job];
      const long kind = is_exact ? static_cast<long>(job) : std::lround(each.run / hour);
      std::vector<std::size_t>& pool = pools_[{periods.data(), periods.size(), fluid_of(each, cluster_).extra, kind}];
      if (pool.empty()) arcs += std::ssize(periods);
      pool.push_back(job);
    }
    return arcs;
  }

  double solve() {
    Watts most_extra;
    double least_claim = never.value;  // of the budget, for a node
    for (const Job& job : problem_.jobs) {
      const Watts extra = fluid_of(job, cluster_).extra;
      most_extra = std::max(most_extra, extra);
      least_claim = std::min(least_claim, cluster_.claim(1, job.power, job.share).value);
      if (job.shapes != nullptr) least_claim = 0;
    }
    const double usable_nodes =
        std::min<double>(cluster_.nodes, least_claim > 0 ? cluster_.headroom().value / least_claim : never.value);
    for (const Period& period : periods_) add_period(period, usable_nodes, most_extra);
    for (const auto& pool : pools_) add_pool(pool.second);
    return fixed_ + network_.least_cost();
  }

 private:
  [[nodiscard]] std::span<const Period> periods_for(std::size_t job) const {
    const auto first = std::ranges::upper_bound(periods_, problem_.jobs[job].submit, {}, &Period::end);
    return {first, std::max(first, std::ranges::lower_bound(periods_, problem_.deadlines[job], {}, &Period::begin))};
  }

  void add_period(const Period& period, double usable_nodes, Watts most_extra) {
    const int node = network_.add_node(0);
    const Seconds length = period.end - period.begin;
    // At a negative price, resting nodes earn most by drawing most.
    const Watts most_rest = std::max(cluster_.most_rest(), cluster_.idle_shutdown ? cluster_.boot_power() : Watts());
    const Watts rest = cluster_.nodes * (period.value < 0 ? most_rest : cluster_.least_rest());
    const auto cost_at = [&](Watts extra) {
      return period.value * (std::max(rest + extra - period.sun, Watts()) * length).value;
    };
    if (period.begin < problem_.span) fixed_ += cost_at({});
    if (!in_joules_) {
      network_.add_arc(node, 0, usable_nodes * length.value, 0);
      return;
    }
    const Watts capacity = usable_nodes * most_extra;
    if (capacity <= Watts()) return;
    if (period.value < 0) {  // the cost is concave, and its chord lies below it
      network_.add_arc(node, 0, (capacity * length).value,
                       (cost_at(capacity) - cost_at({})) / (capacity * length).value);
      return;
    }
    const Watts free = std::clamp(period.sun - rest, Watts(), capacity);
    if (free > Watts()) network_.add_arc(node, 0, (free * length).value, 0);
    network_.add_arc(node, 0, ((capacity - free) * length).value, period.value);
  }

  void add_pool(std::span<const std::size_t> jobs) {
    const std::span<const Period> periods = periods_for(jobs.front());
    const Watts extra = fluid_of(problem_.jobs[jobs.front()], cluster_).extra;
    std::vector<double> rooms(periods.size());  // in node seconds
    double work = 0;
    for (const std::size_t job : jobs) {
      const Fluid fluid = fluid_of(problem_.jobs[job], cluster_);
      double room = 0;
      for (std::size_t i = 0; i < periods.size() && fluid.node_seconds > 0; ++i) {
        const Seconds part =
            std::min(periods[i].end, problem_.deadlines[job]) - std::max(periods[i].begin, problem_.jobs[job].submit);
        rooms[i] += std::min(fluid.node_seconds, fluid.width * part.value);
        room += fluid.width * part.value;
      }
      work += std::min(room, fluid.node_seconds);  // rounded times may leave a job a hair too little
    }
    if (work == 0) return;
    if (in_joules_ && extra <= Watts()) {  // they draw less than an idle node
      fixed_ += work * extra.value * std::max(0.0, std::ranges::max(periods, {}, &Period::value).value);
      return;
    }
    const double scale = in_joules_ ? extra.value : 1;
    const int node = network_.add_node(scale * work);
    for (std::size_t i = 0; i < periods.size(); ++i) {
      network_.add_arc(node, static_cast<int>(&periods[i] - periods_.data()) + 1, scale * rooms[i],
                       in_joules_ ? 0 : periods[i].value * extra.value);
    }
  }

  const BoundProblem& problem_;
  const Cluster& cluster_;
  std::vector<Period> periods_;
  bool in_joules_;
  std::map<std::tuple<const Period*, std::size_t, Watts, long>, std::vector<std::size_t>> pools_;
  Network network_;
  double fixed_ = 0;
};

}  // namespace

std::optional<double> lower_bound(const BoundProblem& problem, const Signal& signal, long most_arcs) {
  if (problem.jobs.empty() || std::ssize(problem.jobs) > most_arcs) return std::nullopt;
  BoundBuilder builder(problem, signal);
  if (builder.pool_jobs() > most_arcs) return std::nullopt;
  return builder.solve();
}

}  // namespace joulecast
