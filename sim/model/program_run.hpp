// One simulated run of a user's own program: what is asked, and what is predicted.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sim/model/platform.hpp"
#include "sim/model/run.hpp"

namespace joulecast {

/// A rank takes two of the 65,530 mappings that Linux allows a process, and three for each object that it has a copy
/// of.
inline constexpr int max_program_ranks = 4096;

/// The platform as a program meets it. The kernels' rates and message_overhead also cover their own work around the
/// BLAS and the messages, and a program's is timed.
inline Platform for_programs(Platform platform) {
  const auto speed_up = [](auto& work, double speedup) {
    work.rate = work.rate * speedup;
    work.energy_per_flop = work.energy_per_flop / speedup;
  };
  speed_up(platform.dense, platform.programs.blas_speedup);
  speed_up(platform.sparse, platform.programs.plain_speedup);
  platform.message_overhead = {};
  return platform;
}

struct ProgramRun {
  int ranks = 0;
  Throttle throttle;
  /// Seconds on a core of the platform at its base clock, for each second of computation here; none to measure it.
  std::optional<double> host_ratio;
  bool skips_blas = false;
  bool allows_missing = false;
};

/// Summed over the ranks.
struct CallTime {
  std::string name;
  long calls = 0;
  Seconds time;
};

struct ProgramPrediction {
  Prediction prediction;  // its flops are those of the BLAS
  int exit_status = 0;
  double host_ratio = 0;
  // Summed over the ranks, without system noise:
  Seconds blas;
  Seconds other_computation;
  Seconds asleep;
  Seconds ended;  // while other ranks still ran
  std::vector<CallTime> calls;
  Bytes memory;  // the most that the ranks held together
};

}  // namespace joulecast
