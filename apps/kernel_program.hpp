// What joulecast-kernel and joulecast-kernel-smpi do alike, before and after the solve.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>

#include "apps/exit_status.hpp"
#include "apps/kernel_options.hpp"
#include "kernels/kernel.hpp"
#include "kernels/system.hpp"
#include "sim/model/measured_run.hpp"

namespace joulecast {

struct KernelInput {
  Problem problem;
  std::unique_ptr<System> system;  // of a dense kernel
  Site site;                       // as far as the input tells
};

/// The rows of the file of a sparse kernel. Throws InputError on all ranks alike.
using RowReader = std::function<std::shared_ptr<const FileRows>()>;

/// Collective. Throws InputError or Refusal on all ranks alike.
KernelInput open_input(const KernelOptions& options, const RowReader& read);

struct KernelOutcome {
  Problem problem;
  Seconds time;
  const Kernel::Facts& facts;
  std::span<const Tally> tallies;  // by rank
  std::optional<Verdict> verdict;
  std::optional<Prediction> prediction;  // in simulation
  std::optional<Iterations> iterations;
  Seconds setup_time;
  std::optional<MeasuredRun> measured{};  // on real nodes
  bool sets_clock = false;                // likewise
  Energies setup_energies{};              // likewise
};

/// Prints the outcome, writes the solution if that was asked for, and returns the exit status.
int report(const KernelOptions& options, const KernelOutcome& outcome);

/// Prints why nothing was run, and returns the exit status.
int report_refusal(const KernelOptions& options, const std::exception& reason);

}  // namespace joulecast
