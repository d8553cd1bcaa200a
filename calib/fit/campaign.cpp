#include "calib/fit/campaign.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>

#include "calib/fit/measurement_files.hpp"
#include "calib/fit/slurm.hpp"
#include "kernels/ime_update.hpp"
#include "sim/io/files.hpp"
#include "sim/io/input_error.hpp"
#include "sim/io/runs_file.hpp"
#include "sim/io/survey_json.hpp"
#include "sim/io/values.hpp"
#include "sim/model/feasibility.hpp"
#include "sim/model/parameters.hpp"

namespace joulecast {
namespace {

/// A busy node is given so many tries in a row to calm down.
constexpr int patience = 5;
/// Loading and checking a matrix, and warming a probe up, add about a third to what is measured.
constexpr double untimed_factor = 1.35;

Seconds clock_now() {
  return Seconds(std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count());
}

[[noreturn]] void give_up_on_busy(const std::string& node, double load) {
  throw std::runtime_error(
      fmt::format("{} is busy: other programs keep {:.1f} cores at work, which spoils times and energies. Run the same "
                  "command when it is quiet, or add --allow-busy",
                  node, load));
}

class Campaign {
 public:
  explicit Campaign(const CampaignOptions& options) : options_(options) {}

  CampaignResult run() {
    check_appendable(options_.runs_file);
    survey();
    choose_meter();
    resume();
    plan_ = plan_campaign(
        node_, {options_.nodes, options_.quick, !node_.meter.empty() || slurm_plugin_, permitted_throttles()});
    share_budget();
    for (int round = 1; round <= rounds_; ++round) {
      for (const Trial& trial : plan_) {
        if (!is_due(trial, round)) continue;
        // The first round is finished whatever it takes; a fit needs all of it.
        const bool has_time = round == 1 || clock_now() + expected(trial) < start_ + options_.budget;
        if (has_time && find(trial, round) == nullptr) measure(trial, round);
        ++progress_.finished;
      }
    }
    return {node_, parse_runs(options_.runs_file.string(), read_text(options_.runs_file, runs_file_megabytes))};
  }

 private:
  static bool is_due(const Trial& trial, int round) {
    return round == 1 || (trial.rung != 1 && !trial.throttle.is_set());
  }
  static std::string name_of(const Trial& trial, int round) { return fmt::format("{}-try-{}", trial.label(), round); }

  [[nodiscard]] Seconds expected(const Trial& trial) const {
    return launch_ + top_rung_ * (trial.share * untimed_factor);
  }

  [[nodiscard]] const MeasuredRun* find(const Trial& trial, int round) const {
    const auto found = std::ranges::find(runs_, name_of(trial, round), &MeasuredRun::name);
    return found == runs_.end() ? nullptr : &*found;
  }

  std::string launch(int ranks, int per_node, const std::vector<std::string>& program) {
    const auto tick = [&] {
      const double by_count =
          progress_.total > 0 ? static_cast<double>(progress_.finished) / static_cast<double>(progress_.total) : 0;
      // The estimate of the time left should change only when a run ends.
      if (shown_ != progress_.finished)
        progress_.share = std::min(0.99, std::max(by_count, (clock_now() - start_) / options_.budget));
      shown_ = progress_.finished;
      options_.show(progress_);
    };
    return options_.launcher.run(ranks, per_node, program, tick);
  }

  void survey() {
    for (int tries = 1;; ++tries) {
      const Seconds before = clock_now();
      std::vector<NodeSurvey> nodes;
      for (const std::string& line : lines_of(launch(options_.nodes, 1, {"joulecast-probe", "node"}))) {
        if (const auto node = survey_from_json(line)) nodes.push_back(*node);
      }
      launch_ = std::max(clock_now() - before - NodeSurvey::duration, Seconds(0.1));
      adopt(nodes);
      const NodeSurvey& busiest = *std::ranges::max_element(nodes, {}, &NodeSurvey::other_load);
      if (busiest.other_load <= MeasuredRun::tolerable_load || options_.allow_busy) return;
      if (tries == patience) give_up_on_busy(printable(busiest.host), busiest.other_load);
    }
  }

  void adopt(const std::vector<NodeSurvey>& nodes) {
    if (std::ssize(nodes) != options_.nodes) {
      throw std::runtime_error(fmt::format(
          "{} nodes were asked for and {} answered; if the launcher is srun, it may need an option such as --mpi=pmix",
          options_.nodes, nodes.size()));
    }
    node_ = nodes.front();
    for (const NodeSurvey& other : nodes) {
      if (other.is_throttled) {
        throw std::runtime_error(fmt::format(
            R"({} is under a cap or clock of "joulecast throttle"; if that was killed, run "joulecast restore" there)",
            printable(other.host)));
      }
      if (other.processor != node_.processor || other.values.at("socket.cores") != node_.values.at("socket.cores") ||
          other.usable.size() != node_.usable.size()) {
        throw std::runtime_error(
            fmt::format("{} and {} are not alike; give the launcher nodes of one kind", node_.host, other.host));
      }
      std::ranges::transform(node_.usable, other.usable, node_.usable.begin(), std::ranges::min);
      if (!other.meter.empty() || node_.meter.empty()) continue;
      node_.meter.clear();
      node_.why_no_meter = other.host + ": " + other.why_no_meter;
    }
    if (ranks_per_node(node_.usable) == 0)
      throw std::runtime_error("the nodes have no usable cores in common; ask for whole nodes");
  }

  void choose_meter() {
    options_.tell(fmt::format("Nodes: {} of {}, with {} x {} cores, of which {} can be used", options_.nodes,
                              node_.processor, node_.usable.size(), node_.values.at("socket.cores"),
                              to_text(node_.usable)));
    if (!node_.meter.empty()) {
      options_.tell("Energy meter: " + node_.meter);
      return;
    }
    if (options_.launcher.is_srun()) slurm_plugin_ = slurm_energy_plugin();
    if (slurm_plugin_) rounds_ = 1;  // Slurm counts whole seconds, so long runs are worth more than repeats
    options_.tell(fmt::format("Checking the meters: {}\n{}", node_.why_no_meter,
                              slurm_plugin_ ? fmt::format("Slurm's energy accounting ({}) stands in.", *slurm_plugin_)
                                            : "Only time will be measured."));
  }

  /// Tries each on all nodes, so that one that they refuse costs no measurement.
  std::vector<Throttle> permitted_throttles() {
    const ThrottleWishes& wishes = options_.wishes;
    std::vector<Throttle> all = plan_throttles(wishes, node_);
    const auto has = [&](auto part) {
      return std::ranges::any_of(all, [&](const Throttle& each) { return (each.*part).has_value(); });
    };
    if (wishes.choose_caps && !has(&Throttle::power_cap))
      options_.tell("No caps are measured: the nodes report no power limit.");
    if (wishes.choose_clocks && !has(&Throttle::frequency))
      options_.tell("No clocks are measured: the nodes report none.");
    std::erase_if(all, [&](const Throttle& throttle) {
      const std::string refusal = refusal_of(throttle);
      if (!refusal.empty()) options_.tell(fmt::format("Nothing is measured at {}: {}", label_of(throttle), refusal));
      return !refusal.empty();
    });
    return all;
  }

  std::string refusal_of(const Throttle& throttle) {
    if (throttle.power_cap && node_.meter.empty() && !slurm_plugin_) return "a cap tells nothing without a meter";
    try {
      launch(options_.nodes, 1, throttled(throttle, {"joulecast-probe", "--help"}));
      return "";
    } catch (const Interrupted&) {
      throw;
    } catch (const std::runtime_error& error) {
      return last_complaint(error.what()).value_or(error.what());
    }
  }

  void resume() {
    if (!std::filesystem::exists(options_.runs_file) || std::filesystem::is_empty(options_.runs_file)) return;
    runs_ = parse_runs(options_.runs_file.string(), read_text(options_.runs_file, runs_file_megabytes));
    for (const MeasuredRun& run : runs_) {
      if (run.processor == node_.processor) continue;
      throw InputError(run.place,
                       fmt::format("this run was not measured on {}; move the file away, or choose another -o",
                                   in_quotes(node_.processor)));
    }
    for (const MeasuredRun& saved : std::vector(runs_)) {
      if (!saved.disturbed() || options_.allow_busy) continue;
      std::erase_if(runs_, [&](const MeasuredRun& run) { return run.name == saved.name; });
    }
    const auto lacks_energy = [](const MeasuredRun& run) { return run.meter.empty(); };
    if (!node_.meter.empty() && !runs_.empty() && std::ranges::all_of(runs_, lacks_energy)) {
      options_.tell("The saved runs have no energies, so all are measured again.");
      runs_.clear();
      return;
    }
    if (!node_.meter.empty()) std::erase_if(runs_, lacks_energy);
    options_.tell(fmt::format("Going on from the {} runs in {}; delete it to start afresh.", runs_.size(),
                              options_.runs_file.string()));
  }

  void share_budget() {
    double shares = 0;
    for (int round = 1; round <= rounds_; ++round) {
      for (const Trial& trial : plan_) {
        if (!is_due(trial, round)) continue;
        ++progress_.total;
        shares += trial.share * untimed_factor;
      }
    }
    // Where launches are slow, later rounds give way, so that the runs stay long enough to mean something.
    const Seconds for_runs =
        std::max(options_.budget * 0.95 - launch_ * static_cast<double>(progress_.total), options_.budget / 2);
    top_rung_ = std::max(for_runs / shares, Seconds(0.1));
  }

  [[nodiscard]] std::vector<int> sizes_of(const Trial& trial) const {
    if (trial.rung == 0) return trial.sizes;
    if (const MeasuredRun* first_try = find(trial, 1)) return {first_try->configuration.problem.n};
    Trial lower = trial;
    --lower.rung;
    lower.throttle = {};
    const MeasuredRun* below = trial.rung > 1 ? find(lower, 1) : nullptr;
    if (below == nullptr) return trial.sizes;
    return {next_order(*below, top_rung_ * trial.share, Bytes(node_.values.at("node.memory")))};
  }

  /// As in the first try, which goes by how fast the same ranks streamed over their largest tables.
  [[nodiscard]] int iterations_of(const Trial& trial) const {
    if (const MeasuredRun* first_try = find(trial, 1))
      return first_try->configuration.problem.sparse.iterations.value_or(1);
    BytesPerSecond rate(1e12);
    for (const MeasuredRun& run : runs_) {
      const Problem& problem = run.configuration.problem;
      if (run.activity == Activity::stream && run.configuration.placement == trial.placement)
        rate = std::min(rate, update_work(problem.precision, problem.n, problem.n).bytes / run.time);
    }
    return iterations_for(trial, top_rung_ * trial.share, rate);
  }

  [[nodiscard]] std::vector<std::string> program_for(const Trial& trial) const {
    std::vector<std::string> program = {trial.is_kernel() ? "joulecast-kernel" : "joulecast-probe", trial.what,
                                        "--placement=" + to_text(trial.placement),
                                        "--precision=" + to_text(trial.precision), "--runs=-"};
    const std::vector<int> sizes = sizes_of(trial);
    if (!sizes.empty()) program.push_back(fmt::format("--n={}", fmt::join(sizes, ",")));
    if (trial.stencil > 0)
      program.insert(program.end(), {fmt::format("--stencil={}", trial.stencil),
                                     fmt::format("--iterations={}", iterations_of(trial))});
    if (trial.is_kernel()) return program;
    Seconds each = top_rung_ * trial.share / std::max(1.0, static_cast<double>(sizes.size()));
    if (slurm_plugin_ && sizes.empty()) each = std::max(each, options_.budget / 60);  // Slurm counts whole seconds
    program.push_back(fmt::format("--time={}s", std::max(each, Seconds(0.01)).value));
    return program;
  }

  void measure(const Trial& trial, int round) {
    std::vector<MeasuredRun> fresh;
    for (int tries = 1;; ++tries) {
      fresh = printed_runs(
          launch(trial.ranks, ranks_per_node(trial.placement), throttled(trial.throttle, program_for(trial))));
      if (options_.allow_busy || std::ranges::none_of(fresh, &MeasuredRun::disturbed)) break;
      if (tries == patience)
        give_up_on_busy("a node", std::ranges::max(fresh, {}, &MeasuredRun::other_load).other_load);
    }
    if (slurm_plugin_ && fresh.size() == 1 && !add_accounted_energy(fresh.front(), *slurm_plugin_) &&
        fresh.front().time > Seconds(2)) {
      options_.tell(fmt::format("sacct has no energy for step {}, so only time will be measured.", fresh.front().name));
      slurm_plugin_.reset();
    }
    for (MeasuredRun& run : fresh) run.name = name_of(trial, round);
    append_runs(options_.runs_file, fresh);
    runs_.append_range(fresh);
  }

  const CampaignOptions& options_;
  Seconds start_ = clock_now();
  NodeSurvey node_;
  std::optional<std::string> slurm_plugin_;
  int rounds_ = 3;
  std::vector<Trial> plan_;
  std::vector<MeasuredRun> runs_;
  Seconds launch_;    // what starting and ending a program takes
  Seconds top_rung_;  // how long the largest run of each kernel should take
  Progress progress_{};
  std::size_t shown_ = 0;
};

}  // namespace

std::vector<MeasuredRun> printed_runs(const std::string& output) {
  std::string table;
  for (const std::string& line : lines_of(output)) {
    const bool belongs = table.empty() ? line.starts_with("run,") : std::ranges::count(line, ',') >= 12;
    if (belongs) table += line + '\n';
  }
  if (table.empty()) throw std::runtime_error("a measurement printed no result:\n" + output);
  return parse_runs("the output of a measurement", table);
}

CampaignResult run_campaign(const CampaignOptions& options) { return Campaign(options).run(); }

Platform as_surveyed(Platform base, const NodeSurvey& node) {
  for (const auto& [key, value] : node.values) {
    const Parameter& parameter = parameter_named(key);
    if (value < parameter.min || value > parameter.max) continue;
    parameter.set(base, value);
    base.provenance[key] = {Standing::measured, "reported by the node"};
  }
  for (const char* key : {"clock.base", "dense.turbo", "streaming.turbo"}) {
    const Parameter& parameter = parameter_named(key);
    const double within = std::min(std::max(parameter.get(base), base.clock.min.value), base.clock.max.value);
    if (within == parameter.get(base)) continue;
    parameter.set(base, within);
    base.provenance[key] = {Standing::assumed, "brought within the node's clocks"};
  }
  return base;
}

}  // namespace joulecast
