#include "kernels/daemon_tuning.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace joulecast {
namespace {

constexpr int most_tuned_chunks = 256;

/// One broadcast in c chunks takes c + P - 2 slots of latency + S / c / bandwidth. But each panel has the next rank as
/// its root, so the next broadcast follows a slot or two behind, and only the first has to fill the whole chain. With w
/// idle slots for each broadcast, the time (c + w) (latency + S / c / bandwidth) is least at c = sqrt(w S / (latency
/// bandwidth)).
double best_chunks(Bytes panel, int panels, int ranks, const Hop& hop) {
  const double idle_slots = std::min(ranks - 2.0, 2 + (ranks - 2.0) / panels);
  return std::clamp<double>(std::round(std::sqrt(idle_slots * (panel / (hop.latency * hop.bandwidth)))), 1,
                            most_tuned_chunks);
}

Bytes chunk_for(const Problem& problem, const Site& site, Ring ring, int length) {
  if (problem.tuning.broadcast != BroadcastKind::pipeline || ring.size == 1) return {};
  const MatrixLayout largest(problem, 0);
  const Bytes panel(1.0 * length * largest.size_of(0) * word_size(problem.precision));
  if (const auto& given = problem.tuning.chunk) {
    if (panel <= *given * max_chunks) return std::min(*given, panel);
    throw Refusal(fmt::format("chunk: a panel of {:.0f} B would be over the limit of {} chunks; give at least {:.0f} B",
                              panel.value, max_chunks, std::ceil(panel.value / max_chunks)));
  }
  // Between two ranks nobody has to pass a chunk on.
  if (ring.size == 2 || !site.slowest_hop) return panel;
  return Bytes(std::ceil(panel.value / best_chunks(panel, largest.blocks(), ring.size, site.slowest_hop(ring))));
}

/// The fewest groups whose panels stay within the threshold, and beside the matrices; then the least size for so many.
int group_for(const Problem& problem, const Site& site, Bytes panels_of_node) {
  const int panels = MatrixLayout(problem, 0).blocks();
  if (problem.tuning.dvfs != Dvfs::grouped || panels_of_node == Bytes()) return 1;
  const Bytes allowed = site.node_memory * problem.tuning.memory_threshold;
  if (panels_of_node > allowed) {
    throw Refusal(fmt::format("memory: one panel takes {:.3g} % of a node, which is over the threshold",
                              100 * (panels_of_node / site.node_memory)));
  }
  const Bytes free = site.node_memory - block_cyclic_memory(problem, 3, 0) * site.ranks_per_node;
  const int most = static_cast<int>(std::clamp<double>(std::min(allowed, free) / panels_of_node, 1, panels));
  const int groups = (panels - 1) / most + 1;
  return (panels - 1) / groups + 1;
}

}  // namespace

Tuned tune_daemon(const Problem& problem, const Site& site) {
  const MatrixLayout largest(problem, 0);
  const Bytes panels_of_node(static_cast<double>(copied_entries(largest)) * word_size(problem.precision) *
                             site.ranks_per_node);
  const int group = group_for(problem, site, panels_of_node);
  const Grid grid = problem.grid;
  return {group, panels_of_node * group, chunk_for(problem, site, {grid.columns, 1}, largest.height),
          chunk_for(problem, site, {grid.rows, grid.columns}, largest.width)};
}

}  // namespace joulecast
