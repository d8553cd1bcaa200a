// The benchmarks behind docs/performance.md and docs/validation.md. Each prints its own report.
#pragma once

namespace joulecast::testing {

/// The paper's 72 runs and the quickstart, against plain SMPI.
void bench_campaign();

/// `sampled` against `full`, on `count` random configurations from `first_seed` on.
void bench_accuracy(unsigned first_seed, unsigned count);

/// The same, each under a cap or at a set clock.
void bench_cap_accuracy(unsigned first_seed, unsigned count);

/// Both, on ime-columns, ime-blocked and pdgemm-daemon.
void bench_variant_accuracy(unsigned first_seed, unsigned count);

/// The same on configurations of the campaign itself.
void bench_campaign_accuracy();

/// The campaign under 14 caps against the campaign alone, and against its rows by themselves.
void bench_caps();

/// The native kernels against what this machine can do.
void bench_native();

/// Those variants against the kernels that they stand in for.
void bench_variants();

/// How well a quick calibration predicts this machine.
void bench_calibration();

void bench_monitor();

/// These need the measurements of docs/validation.md.
void bench_validation();
void bench_cap_response();
void bench_findings();
void bench_schedule_speed();
void bench_schedule_savings();

}  // namespace joulecast::testing
