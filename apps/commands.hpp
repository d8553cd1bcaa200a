// The subcommands of joulecast. Each returns the exit status, and throws InputError for bad input.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "sim/model/program_run.hpp"

namespace joulecast {

enum class Format : std::uint8_t { table, csv, json };

struct SimulateOptions {
  std::vector<std::filesystem::path> scenarios;
  std::filesystem::path output = "results";
  Fidelity fidelity = Fidelity::sampled;
  bool best_only = false;
  std::optional<int> jobs;
  Format format = Format::table;
};

int simulate(const SimulateOptions& options);

struct RunOptions {
  std::string platform;
  Placement placement;
  ProgramRun run;
  std::vector<std::string> command;
  std::filesystem::path output;
  std::filesystem::path results = "results";
};

/// Returns the program's status.
int run_program(const RunOptions& options);

struct SubmitOptions {
  std::filesystem::path scenario;
  std::vector<std::string> command;
  bool dry_run = false;
  std::optional<std::string> job;
  std::optional<int> nodes;
  std::optional<Seconds> time;
  std::optional<std::string> at;
  std::vector<std::string> sbatch_options;
};

int submit(const SubmitOptions& options);

struct ExportOptions {
  std::string platform;
  int ranks = 0;
  Placement placement;
  std::filesystem::path output;
  std::string kernel;
  std::optional<int> n;
};

int export_platform(const ExportOptions& options);

struct CalibrateOptions {
  std::filesystem::path output;
  std::string base = "generic";
  std::vector<std::string> from;
  bool quick = false;
  std::optional<Seconds> budget;
  std::optional<std::string> launcher;
  std::optional<int> nodes;
  std::optional<std::string> power_caps;
  std::optional<std::string> frequencies;
  bool sbatch = false;
  bool gpu_only = false;
  bool no_gpu = false;
  bool force = false;
  bool allow_busy = false;
  std::optional<int> jobs;
};

int calibrate(const CalibrateOptions& options);

struct ValidateOptions {
  std::string platform;
  std::vector<std::string> runs;
  std::optional<std::filesystem::path> output;
  bool fastest = false;
  Seconds min_time;
  bool allow_busy = false;
  std::optional<int> jobs;
  Format format = Format::table;
};

int validate(const ValidateOptions& options);

struct MeasureOptions {
  std::vector<std::string> command;
  std::filesystem::path output;
  std::optional<Watts> idle_power;
};

/// Returns the command's status.
int measure(const MeasureOptions& options);

struct ThrottleOptions {
  Throttle throttle;
  bool dvfs = false;
  std::vector<std::string> command;
};

/// Returns the command's status.
int throttle(const ThrottleOptions& options);

int restore();

/// Lists the bundled platforms, or shows the one named.
int show_platforms(const std::string& name);

}  // namespace joulecast
