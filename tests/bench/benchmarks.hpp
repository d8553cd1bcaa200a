// The benchmarks behind docs/performance.md and docs/validation.md. Each prints its own report.
#pragma once

#include <chrono>

#include "tests/support/random_configuration.hpp"

namespace joulecast::testing {

template <class Action>
double seconds_of(const Action& action) {
  const auto start = std::chrono::steady_clock::now();
  action();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

/// The paper's 72 runs and the quickstart, against plain SMPI.
void bench_campaign();

/// `sampled` against `full`, on `count` random configurations from `first_seed` on.
void bench_accuracy(unsigned first_seed, unsigned count);

/// The same, each under a cap or at a set clock.
void bench_cap_accuracy(unsigned first_seed, unsigned count);

/// Both, on other kernels.
void bench_other_accuracy(const KernelTrio& kernels, unsigned first_seed, unsigned count);

/// The same on configurations of the campaign itself.
void bench_campaign_accuracy();

/// The campaign under 14 caps against the campaign alone, and against its rows by themselves.
void bench_caps();

/// The native kernels against what this machine can do.
void bench_native();

/// Those variants against the kernels that they stand in for.
void bench_variants();

/// spmv against streaming, and cg against PETSc.
void bench_sparse();

/// Estimated iterations against counted ones, and how long sampling takes on many ranks.
void bench_sparse_sweeps();

/// How well a quick calibration predicts this machine.
void bench_calibration();

/// "joulecast run" against plain SMPI, and against real runs.
void bench_program_speed();
void bench_program_accuracy();

void bench_monitor();

/// These need the measurements of docs/validation.md.
void bench_validation();
void bench_cap_response();
void bench_findings();
void bench_schedule_speed();
void bench_schedule_savings();

}  // namespace joulecast::testing
