// The command line of joulecast-kernel and joulecast-kernel-smpi.
#pragma once

#include <optional>
#include <string>

#include "sim/model/run.hpp"

namespace joulecast {

struct KernelOptions {
  std::optional<std::string> help;  // to be printed instead of running
  Problem problem;                  // n is 0 where it comes from the matrix file
  std::string matrix;
  std::string right_hand_side;
  std::string solution;
  bool json = false;
  bool per_rank = false;
  // Only on real nodes:
  std::string runs;
  std::string regions;
  Placement placement;
  // Only in simulation:
  Fidelity fidelity = Fidelity::execute;
  Throttle throttle;
  std::vector<Throttle> further;  // to be answered too, if the run is sampled
};

/// Throws InputError.
KernelOptions parse_kernel_options(int argc, const char* const* argv, int ranks, bool simulated);

}  // namespace joulecast
