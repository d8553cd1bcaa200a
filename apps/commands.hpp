// The subcommands of joulecast. Each returns the exit status, and throws InputError for bad input.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "sim/model/run.hpp"

namespace joulecast {

enum class Format : std::uint8_t { table, csv, json };

struct SimulateOptions {
  std::vector<std::filesystem::path> scenarios;
  std::filesystem::path output = "results";
  Fidelity fidelity = Fidelity::sampled;
  std::optional<int> jobs;
  Format format = Format::table;
};

int simulate(const SimulateOptions& options);

struct ExportOptions {
  std::string platform;
  int ranks = 0;
  Placement placement;
  std::filesystem::path output;
  std::string kernel;
  int n = 2048;
};

int export_platform(const ExportOptions& options);

/// Lists the bundled platforms, or shows the one named.
int show_platforms(const std::string& name);

}  // namespace joulecast
