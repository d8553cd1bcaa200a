#include "apps/slurm_lines.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "kernels/kernel_list.hpp"
#include "sim/io/option_keys.hpp"
#include "sim/io/table.hpp"
#include "sim/io/values.hpp"
#include "sim/model/feasibility.hpp"

namespace joulecast {
namespace {

/// Under a plane distribution, tasks take a node's cores in order.
std::string binding(const Configuration& run, int cores) {
  const Placement& placement = run.placement;
  const auto rest = std::ranges::find_if(placement, [&](int ranks) { return ranks != cores; });
  if (rest == placement.end() || *rest == ranks_per_node({rest, placement.end()})) return "--cpu-bind=cores";
  const int each = placement.front();
  // On a part-filled node, Slurm would spread such tasks over the sockets.
  if (std::ranges::count(placement, each) == std::ssize(placement) && cores % each == 0 &&
      run.ranks % ranks_per_node(placement) == 0) {
    return fmt::format("--cpus-per-task={} --cpu-bind=cores", cores / each);
  }
  // How a node numbers its cores is not known, but its memory domains are usually its sockets.
  std::vector<int> sockets;
  for (int socket = 0; socket < std::ssize(placement); ++socket)
    sockets.insert(sockets.end(), placement[socket], socket);
  return fmt::format("--cpu-bind=map_ldom:{}", fmt::join(sockets, ","));
}

std::string kernel_command(const Configuration& run) {
  const Problem& problem = run.problem;
  if (problem.sparse.device == Device::gpu) return "YOUR_SOLVER";  // our kernels drive no real GPU
  std::string command = "joulecast-kernel " + problem.kernel;
  if (problem.sparse.matrix.empty()) command += fmt::format(" --n {}", problem.n);
  if (problem.precision != Precision::double_precision) command += " --precision " + to_text(problem.precision);
  if (problem.block != default_block) command += fmt::format(" --block {}", problem.block);
  if (!has_usual_grid(problem)) command += " --grid " + to_text(problem.grid);
  for (const std::string& argument : option_arguments(problem)) command += " " + shell_line({argument});
  return command;
}

}  // namespace

std::string slurm_lines(const Result& result) {
  const auto& [platform, run] = result.asked;
  const int nodes = nodes_needed(run.ranks, run.placement);
  const long minutes = std::lround(std::ceil(time_limit_for(result.cost().time) / minute));
  // With a part-filled last node, srun would ignore --ntasks-per-node.
  std::string step = fmt::format("srun --nodes={} --ntasks={} --distribution=plane={} --threads-per-core=1 {}", nodes,
                                 run.ranks, ranks_per_node(run.placement), binding(run, platform->socket.cores));
  if (const auto& clock = run.throttle.frequency) step += fmt::format(" --cpu-freq={:.0f}", clock->value / 1e3);
  // Slurm has no option for a cap.
  std::string held = run.problem.tuning.dvfs == Dvfs::none ? "" : " --dvfs";
  if (const auto& cap = run.throttle.power_cap; cap && *cap < platform->socket.tdp) {
    held += fmt::format(" --power-cap {:g}W", cap->value);
  }
  if (!held.empty()) step += fmt::format(" joulecast throttle{} --", held);
  const SparseOptions& sparse = run.problem.sparse;
  const std::string gpus = sparse.device == Device::gpu
                               ? fmt::format(" --gpus-per-node={}", std::min(run.ranks, ranks_per_node(run.placement)))
                               : "";
  const std::string gpu_cap =
      sparse.gpu_power_cap
          ? fmt::format("nvidia-smi --power-limit={:g}  # as root, on each node\n", sparse.gpu_power_cap->value)
          : "";
  return fmt::format("{}sbatch --nodes={}{} --exclusive --mem=0 --time={} job.sh\n{} {}  # in job.sh\n", gpu_cap, nodes,
                     gpus, minutes, step, kernel_command(run));
}

}  // namespace joulecast
