// A platform's predictions beside measured runs.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "calib/fit/run_model.hpp"
#include "calib/fit/run_selection.hpp"

namespace joulecast {

struct ValidationOptions {
  bool fastest = false;  // only the fastest repeat of each configuration
  Seconds min_time;
  bool allow_busy = false;
  Workers workers;
};

/// A quantity in SI units, where it was both measured and predicted.
struct Pair {
  double measured;
  double predicted;

  [[nodiscard]] double error() const { return predicted / measured - 1; }
};

struct Comparison {
  MeasuredRun run;
  std::optional<Pair> time;
  std::optional<Pair> power;  // mean over the window
  std::optional<Pair> energy;
  std::string covers;  // what power and energy cover: "package+dram", "package", "dram", "wall" or "gpu"; maybe "+gpu"
};

Comparison compare(const RunModel& model, const Platform& platform);

struct Validation {
  std::vector<Comparison> comparisons;
  Omissions omissions;
};

/// Throws InputError and Interrupted.
Validation validate_platform(const Platform& platform, const std::vector<MeasuredRun>& runs,
                             const ValidationOptions& options);

/// Of the absolute errors of one quantity.
struct ErrorSummary {
  std::string kernel;  // or "all"
  std::string quantity;
  int runs;
  double median;
  double ninetieth;
  double worst;
  double bias;  // the median of the signed errors
};

std::vector<ErrorSummary> summarise(const std::vector<Comparison>& comparisons);

}  // namespace joulecast
