// One simulated run: what is asked, and what is predicted.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "sim/model/layout.hpp"
#include "sim/model/problem.hpp"
#include "sim/model/units.hpp"
#include "sim/model/work.hpp"

namespace joulecast {

enum class Fidelity : std::uint8_t { sampled, full, execute };

/// What is set on every socket of the job.
struct Throttle {
  std::optional<Watts> power_cap;  // none: the TDP, which a higher cap does not lift
  std::optional<Hertz> frequency;  // none: the turbo limit

  [[nodiscard]] bool is_set() const { return power_cap || frequency; }
  friend auto operator<=>(const Throttle&, const Throttle&) = default;
};

struct Configuration {
  Problem problem;
  int ranks = 0;
  Placement placement;
  Throttle throttle;

  [[nodiscard]] Configuration unthrottled() const { return {problem, ranks, placement, {}}; }
  friend auto operator<=>(const Configuration&, const Configuration&) = default;
};

struct SocketEnergy {
  Joules package;
  Joules dram;
  Hertz mean_clock;  // without the low clock of DVFS; zero on a socket without ranks
  Joules gpu{};      // of the GPUs that its ranks drive, beyond idle
};

/// Time and energy of a solve, over all allocated nodes.
struct Bill {
  Seconds time;
  std::vector<SocketEnergy> sockets;
  Joules package;
  Joules dram;
  Joules gpu;
  Joules static_part;
  Joules gpu_static;           // of that
  Joules waiting_part;         // of what is not static: polling, while ranks wait for each other
  double waiting_share = 0;    // of the ranks' time
  double low_clock_share = 0;  // likewise
  Joules wall;
  Watts peak_power;
  Watts gpu_peak_power;      // of a driven GPU, in the mean over them
  std::vector<Watts> power;  // in equal parts of `time`
  double exposed_nodes = 0;  // to system noise, whose stalls are part of `time`

  Seconds setup_time;  // of `time`, before a solver's first iteration
  Joules setup_energy;

  [[nodiscard]] Joules energy() const { return package + dram + gpu; }
};

struct Prediction {
  Bill bill;
  Flops useful_flops;
  Tally tally;                     // of all ranks
  double sampling_error = 0;       // relative; zero where every step was simulated
  std::optional<double> residual;  // where the arithmetic was done
  std::optional<Tuned> tuned{};
  std::optional<Iterations> iterations{};
};

}  // namespace joulecast
