#include "calib/fit/campaign_plan.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "calib/fit/throttle_plan.hpp"
#include "kernels/program_probes.hpp"
#include "sim/io/runs_file.hpp"
#include "sim/io/values.hpp"
#include "sim/model/feasibility.hpp"

namespace joulecast {
namespace {

/// Of a node's memory.
constexpr double usable_memory = 0.4;

/// Avoids multiples of 32, at which the columns of a matrix collide in the caches.
int plain_order(double n) {
  const int order = std::max(16, static_cast<int>(n) / 8 * 8);
  return order % 32 == 0 ? order + 8 : order;
}

/// Roughly what a point of a stencil takes in memory, and moves in an iteration.
Bytes point_bytes(int stencil) { return Bytes(12.0 * stencil + 50); }

class Planner {
 public:
  Planner(const NodeSurvey& node, const CampaignScope& scope)
      : node_(node), scope_(scope), best_socket_(std::ranges::max_element(node.usable) - node.usable.begin()) {}

  std::vector<Trial> plan() {
    if (scope_.has_meter) add({to_text(Activity::idle), {}, scope_.nodes, on_one_socket(1), {}, 0, 1});
    add_ping_pongs();
    const std::vector<Placement> all = placements();
    for (const Placement& placement : all) {
      const int ranks = ranks_per_node(placement);
      if (scope_.has_meter) add({to_text(Activity::polling), {}, ranks, placement, {}, 0, 0.5});
      add_stream(placement, Precision::double_precision, {0.25, 0.7, 1.4, 2.5, 5, 16});
      for (const char* kernel : {"ime", "pdgesv", "pdgemm"})
        add_kernel(kernel, Precision::double_precision, ranks, placement);
      if (&placement == &all.front() || &placement == &all.back()) add_sparse(placement);
    }
    add_stencil("pcg", 7, all.back(), 2);
    // Users' programs mostly fill their nodes.
    const int all_ranks = ranks_per_node(all.back());
    const int order = plain_order(std::max(1000.0, std::sqrt(bytes_for(all.back(), 2) / sizeof(double))));
    add({to_text(Activity::gemm), {}, all_ranks, all.back(), {order}, 0, 0.6});
    add({to_text(Activity::plain_loop), {}, all_ranks, all.back(), {PlainProbe::usual_rows}, 0, 0.3});
    add_stream(all.front(), Precision::single_precision, {0.25, 0.7, 5});
    for (const char* kernel : {"ime", "pdgesv"}) {
      add_kernel(kernel, Precision::single_precision, ranks_per_node(all.back()), all.back());
    }
    // On one node, these are the trials of all cores again.
    for (const char* kernel : {"ime", "pdgesv", "pdgemm"}) {
      add_kernel(kernel, Precision::double_precision, scope_.nodes * ranks_per_node(node_.usable), node_.usable);
    }
    for (const Throttle& throttle : scope_.throttles) add_throttled(throttle);
    return trials_;
  }

 private:
  void add(const Trial& trial) {
    if (labels_.insert(trial.label()).second) trials_.push_back(trial);
  }

  [[nodiscard]] Placement on_one_socket(int ranks) const {
    Placement placement(node_.usable.size());
    placement[best_socket_] = ranks;
    return placement;
  }

  /// From one core to all.
  [[nodiscard]] std::vector<Placement> placements() const {
    const int cores = node_.usable[best_socket_];
    std::vector<Placement> all = {on_one_socket(1), on_one_socket(cores)};
    if (!scope_.quick) {
      all.insert(all.begin() + 1, {on_one_socket((cores + 5) / 6), on_one_socket((cores + 1) / 2)});
      for (int& ranks : all.emplace_back(node_.usable)) ranks = (ranks + 1) / 2;
    }
    all.push_back(node_.usable);
    return all;
  }

  void add_ping_pongs() {
    const auto add_pair = [&](const Placement& placement) {
      add({to_text(Activity::ping_pong),
           {},
           2,
           placement,
           {8, 128, 1000, 4000, 16'000, 64'000, 256'000, 1'000'000},
           0,
           0.25});
    };
    if (node_.usable[best_socket_] > 1) add_pair(on_one_socket(2));
    Placement across(node_.usable.size());
    for (std::size_t socket = 0; socket < across.size() && ranks_per_node(across) < 2; ++socket) {
      across[socket] = std::min(1, node_.usable[socket]);
    }
    if (ranks_per_node(across) == 2) add_pair(across);
    if (scope_.nodes > 1) add_pair(on_one_socket(1));
  }

  /// What each rank holds if together they fill the caches of the fullest socket so many times.
  [[nodiscard]] double bytes_for(const Placement& placement, double multiple) const {
    const int on_socket = std::ranges::max(placement);
    const double caches =
        std::max(1e6, node_.values.at("memory.shared_cache") + on_socket * node_.values.at("memory.core_cache"));
    return std::min(multiple * caches / on_socket,
                    usable_memory * node_.values.at("node.memory") / ranks_per_node(placement));
  }

  void add_stencil(const std::string& kernel, int stencil, const Placement& placement, double multiple) {
    const int ranks = ranks_per_node(placement);
    const auto side = static_cast<int>(std::cbrt(bytes_for(placement, multiple) * ranks / point_bytes(stencil).value));
    add({kernel,
         Precision::double_precision,
         ranks,
         placement,
         {std::max(side, cubest_grid(ranks).layers)},
         0,
         0.2,
         {},
         stencil});
  }

  /// In the caches, and beyond them.
  void add_sparse(const Placement& placement) {
    add_stencil("spmv", 27, placement, 0.2);
    add_stencil("cg", 7, placement, 0.2);
    add_stencil("spmv", 7, placement, 8);
    add_stencil("cg", 27, placement, 8);
  }

  void add_stream(const Placement& placement, Precision precision, const std::vector<double>& multiples) {
    const int ranks = ranks_per_node(placement);
    std::vector<int> orders;
    orders.reserve(multiples.size());
    for (const double multiple : multiples)
      orders.push_back(plain_order(std::sqrt(bytes_for(placement, multiple) / word_size(precision))));
    add({to_text(Activity::stream), precision, ranks, placement, orders, 0, 0.12 * static_cast<double>(orders.size())});
  }

  void add_kernel(const std::string& kernel, Precision precision, int ranks, Placement placement) {
    if (kernel == "ime") ranks = static_cast<int>(std::pow(std::floor(std::sqrt(ranks)), 2));
    // The same layout must get the same label.
    const Layout layout(ranks, placement);
    for (int socket = 0; socket < layout.sockets_per_node(); ++socket) placement[socket] = layout.ranks_on(socket);
    const int first = plain_order((kernel == "ime" ? 800 : 1200) * std::cbrt(ranks));
    for (int rung = 1; const double share : {0.05, 0.25, 1.0})
      add({kernel, precision, ranks, placement, {first}, rung++, share});
  }

  /// On all cores of one node: work that is bound by flops, by memory, by both, and none.
  void add_throttled(const Throttle& throttle) {
    const int ranks = ranks_per_node(node_.usable);
    for (Trial trial : std::vector(trials_)) {
      const bool is_wanted = trial.is_kernel()
                                 ? trial.rung == 3 && trial.what != "ime"
                                 : trial.what == to_text(Activity::stream) || trial.what == to_text(Activity::polling);
      if (!is_wanted || trial.ranks != ranks || trial.placement != node_.usable ||
          trial.precision != Precision::double_precision || trial.throttle.is_set()) {
        continue;
      }
      trial.throttle = throttle;
      trial.share = trial.what == to_text(Activity::polling) ? 1 : 3;
      if (trial.is_kernel()) trial.rung = 4;
      if (trial.sizes.size() > 2) trial.sizes = {trial.sizes.front(), trial.sizes.back()};
      add(trial);
    }
  }

  const NodeSurvey& node_;
  const CampaignScope& scope_;
  long best_socket_;
  std::vector<Trial> trials_;
  std::set<std::string> labels_;
};

}  // namespace

std::string Trial::label() const {
  if (stencil > 0)
    return fmt::format("{}-{}-points-{}-as-{}-side-{}", what, stencil, ranks, to_text(placement), sizes.front());
  return fmt::format("{}-{}-{}-as-{}{}{}", what, to_text(precision), ranks, to_text(placement),
                     is_kernel() ? fmt::format("-rung-{}", rung) : "",
                     throttle.is_set() ? "-at-" + label_of(throttle) : "");
}

std::vector<Trial> plan_campaign(const NodeSurvey& node, const CampaignScope& scope) {
  return Planner(node, scope).plan();
}

int iterations_for(const Trial& trial, Seconds target, BytesPerSecond rate) {
  // Most of a run of pcg is then its set-up, which nothing else measures.
  if (trial.what == "pcg") return 3;
  const Bytes each = point_bytes(trial.stencil) * std::pow(trial.sizes.front(), 3) / trial.ranks;
  return static_cast<int>(std::clamp(target * rate / each, 10.0, 1e5));
}

int next_order(const MeasuredRun& below, Seconds target, Bytes node_memory) {
  const Problem& problem = below.configuration.problem;
  const double wanted = problem.n * std::clamp(std::cbrt(target / below.time), 0.5, 6.0);
  // The product holds three matrices.
  const double largest = std::sqrt(usable_memory * node_memory.value * below.nodes / 3 / word_size(problem.precision));
  // ScaLAPACK's indices end at 2^31 entries for a rank.
  return plain_order(std::min({wanted, largest, 40'000 * std::sqrt(below.configuration.ranks)}));
}

}  // namespace joulecast
