// What a platform predicts for one measured run. The fit and validation both ask here.
//
// A kernel's run is its work profile plus an anchor: what a simulation on a nearby platform added to that. On the
// anchor's own platform the prediction is the simulation's; elsewhere the profile gives the slope. Under a cap, a run
// has the steady clock at which its fullest socket draws that cap.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "sim/model/measured_run.hpp"
#include "sim/model/work_profile.hpp"
#include "sim/sweep/sweep.hpp"

namespace joulecast {

/// What a program does of which nothing is known but its runs. Its ranks compute and stream by turns.
struct ProgramWork {
  Seconds computing;  // at the base clock
  Seconds streaming;  // at the sockets' full bandwidth
  Watts arithmetic;   // what a rank draws beyond polling while it computes, at the base clock
};

class RunModel {
 public:
  struct Forecast {
    Seconds time;  // as measured, where the model has no say
    Watts package_floor;
    Watts dram_floor;
    Joules package_work;
    Joules dram_work;
    Watts fullest_package;  // the mean of the socket with most ranks
    Watts gpu_floor{};      // of the GPUs that were metered
    Joules gpu_work{};
    Watts other_gpus{};  // in the mean
  };

  /// Throws InputError if the run does not fit the platform's nodes.
  RunModel(MeasuredRun run, const Platform& platform);

  [[nodiscard]] const MeasuredRun& run() const { return run_; }
  [[nodiscard]] bool predicts_time() const;
  [[nodiscard]] Forecast forecast(const Platform& platform) const;

  /// All of them, over a window that holds the run, and polling for the rest.
  [[nodiscard]] Energies energies(const Platform& platform, const Forecast& forecast, Seconds window) const;

  /// The mean package power of the socket with most ranks, or a little more.
  [[nodiscard]] Watts busiest_package(const Platform& platform) const;

  void set_profile(WorkProfile profile) { profile_ = std::move(profile); }
  void set_work(const ProgramWork& work) { work_ = work; }
  void anchor(const Platform& platform, const Bill& simulated);
  /// From a second simulation, on the anchor's platform but for its overhead.
  void learn_overhead(const Platform& platform, const Bill& simulated);

 private:
  struct Anchor {
    Seconds delay;
    double exposed_nodes = 0;
    Seconds overhead;
    Joules package;
    Joules dram;
    std::vector<double> clocks;  // by socket, over that of the slowest
    Watts headroom;              // by which the fullest socket stays under a cap that binds for part of the run
  };

  [[nodiscard]] Hertz top(const Platform& platform) const;
  void add_gpus(Forecast& forecast, const Platform& platform, Joules work) const;
  /// With the slowest socket at `clock`.
  [[nodiscard]] Forecast forecast_at(const Platform& platform, Hertz clock) const;
  [[nodiscard]] WorkProfile::Price price(const Platform& platform, std::span<const OperatingPoint> points) const;

  MeasuredRun run_;
  std::vector<int> ranks_;  // by metered socket
  std::size_t fullest_;
  WorkProfile profile_;
  ProgramWork work_;
  Anchor anchor_;
  double messages_in_line_ = 0;  // on the run's critical path
};

/// The next two deal with the models of kernels only. They throw InputError for a run that cannot be, and Interrupted.
void add_profiles(std::span<RunModel> models);

using Lesson = void (RunModel::*)(const Platform&, const Bill&);
void simulate_runs(std::span<RunModel> models, const Platform& platform, Lesson lesson, const Workers& workers,
                   const std::string& stage);

}  // namespace joulecast
