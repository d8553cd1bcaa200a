#include "sim/engine/simulated_job.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <simgrid/s4u/Actor.hpp>
#include <simgrid/s4u/Engine.hpp>
#include <simgrid/s4u/Host.hpp>
#include <simgrid/s4u/NetZone.hpp>

#include "kernels/messenger.hpp"
#include "kernels/solve.hpp"
#include "sim/io/input_error.hpp"
#include "sim/model/feasibility.hpp"
#include "sim/model/messages.hpp"

namespace joulecast {
namespace {

// SMPI gives each rank of a BLACS grid its own list of all ranks, several times over.
constexpr int max_scalapack_ranks = 4096;

/// With the run's cap on its GPUs in force.
Platform feasible(Platform platform, const Configuration& run) {
  if (const auto reason = infeasibility(platform, run)) throw Refusal(*reason);
  const int nodes = nodes_needed(run.ranks, run.placement);
  if (simgrid::s4u::Host::by_name_or_null(
          memory_host(Layout(run.ranks, run.placement), nodes * platform.node.sockets - 1)) == nullptr) {
    throw InputError(
        fmt::format("the SimGrid platform is too small for {0} ranks; export it with --ranks {0}", run.ranks));
  }
  platform.gpu.tdp = std::min(platform.gpu.tdp, run.problem.sparse.gpu_power_cap.value_or(platform.gpu.tdp));
  return platform;
}

void set_grain(Seconds grain) {
  simgrid::s4u::Engine::set_config(time_precision_key, std::max(grain, finest_time).value);
}

int ranks_on_fullest_node(const Configuration& run) { return std::min(run.ranks, ranks_per_node(run.placement)); }

Site site_of(const Cluster& cluster, const Configuration& run, Site site) {
  site.node_memory = cluster.platform().node.memory;
  site.ranks_per_node = ranks_on_fullest_node(run);
  site.slowest_hop = [&cluster](Ring ring) { return slowest_hop(cluster.platform(), cluster.layout(), ring); };
  site.gpu_memory = cluster.platform().gpu.memory;
  return site;
}

}  // namespace

PlacedPlatform loaded_platform() {
  const simgrid::s4u::NetZone* root = simgrid::s4u::Engine::get_instance()->get_netzone_root();
  return from_properties([root](const std::string& name) { return root->get_property(name); });
}

SimulatedJob::SimulatedJob(const Platform& platform, const Configuration& configuration, Fidelity fidelity,
                           std::vector<Throttle> further, const Site& given)
    : fidelity_(fidelity),
      cluster_(feasible(platform, configuration), configuration.placement, configuration.ranks),
      kernel_(make_kernel(configuration.problem, configuration.ranks, site_of(cluster_, configuration, given))),
      billing_{configuration.throttle, kernel_->facts().main_class, {}},
      throttles_(std::move(further)),
      tallies_(configuration.ranks) {
  throttles_.insert(throttles_.begin(), configuration.throttle);
  const Bytes each = kernel_->facts().memory_per_rank;
  require_memory(each * ranks_on_fullest_node(configuration), platform.node.memory, "a node");
  if (fidelity != Fidelity::sampled && kernel_->solver_starts_slowly() && configuration.ranks > max_scalapack_ranks) {
    throw Refusal(fmt::format("rank count: the real ScaLAPACK is simulated on up to {} ranks; use the sampled fidelity",
                              max_scalapack_ranks));
  }
}

void SimulatedJob::run_rank(int rank, System& system) {
  const Layout& layout = cluster_.layout();
  const std::string host = socket_host(layout, layout.socket_of(rank));
  if (simgrid::s4u::this_actor::get_host()->get_name() != host) {
    throw InputError(
        fmt::format("rank {} must run on {}; use the hostfile that was exported with the platform", rank, host));
  }
  SimulatedRank machine(cluster_, billing_, rank, fidelity_ == Fidelity::execute);
  if (fidelity_ == Fidelity::sampled) {
    run_sampled(rank, machine, system);
  } else if (Prediction whole = run_whole(rank, machine, system); rank == 0) {
    predictions_ = {std::move(whole)};
  }
  if (rank != 0) cluster_.meet();
}

Prediction SimulatedJob::run_whole(int rank, SimulatedRank& machine, System& system) {
  SolveReport report = solve(*kernel_, machine, system);
  tallies_[rank] = report.tally;
  cluster_.meet();
  if (rank != 0) return {};
  verdict_ = std::move(report.verdict);
  Prediction prediction{billing_.bill, {}, {}, 0, std::nullopt, kernel_->facts().tuned, report.iterations};
  for (const Tally& tally : tallies_) prediction.tally += tally;
  prediction.useful_flops = kernel_->facts().useful_of(prediction.tally);
  if (verdict_) prediction.residual = verdict_->residual;
  return prediction;
}

void SimulatedJob::run_sampled(int rank, SimulatedRank& machine, System& system) {
  Messenger messenger(machine.is_simulated());
  const auto steps = kernel_->steps(machine, messenger);
  // The other ranks do as rank 0 says, until it ends the process.
  if (rank != 0) {
    for (cluster_.meet();; cluster_.meet())
      window_ != nullptr ? run_window(rank, machine, *steps) : void(run_whole(rank, machine, system));
  }
  const auto window = [&](const Window& asked) {
    window_ = &asked;
    step_ends_.assign(asked.steps, {});
    cluster_.fix_clocks(asked.points);
    set_grain(asked.grain);
    cluster_.meet();
    run_window(rank, machine, *steps);
    set_grain({});
    return step_ends_;
  };
  const auto whole = [&](const Throttle& throttle) {
    window_ = nullptr;
    billing_.throttle = throttle;
    cluster_.caches().clear();
    cluster_.meet();
    return run_whole(rank, machine, system);
  };
  predictions_ =
      sample(*kernel_, cluster_.platform(), cluster_.layout(), throttles_, cluster_.caches(), {window, whole});
}

void SimulatedJob::run_window(int rank, SimulatedRank& machine, Steps& steps) {
  const Seconds rested_before = cluster_.rested(rank);
  const Seconds start = simulated_now();
  for (long step = 0; step < window_->steps; ++step) {
    steps.step_or_warm_up(window_->phase, window_->first + step, step < window_->stand_ins);
    machine.flush();
    StepEnd& end = step_ends_[step];
    end = {std::max(end.time, simulated_now() - start), end.rested + cluster_.rested(rank) - rested_before};
  }
  cluster_.meet();
}

}  // namespace joulecast
