// Fits a platform to measured runs. docs/calibration.md gives the method.
#pragma once

#include <string>
#include <vector>

#include "calib/fit/run_model.hpp"
#include "calib/fit/run_selection.hpp"
#include "calib/fit/validation.hpp"

namespace joulecast {

struct FitOptions {
  std::string source;  // of the measurements, for the platform file
  bool allow_busy = false;
  Workers workers;
};

struct Fit {
  Platform platform;
  int configurations = 0;
  bool has_energy = false;
  Omissions omissions;
  std::vector<std::string> measured;                    // keys
  std::vector<std::string> unsettled;                   // keys that the runs feel and cannot fix; their sources say why
  std::vector<std::pair<std::string, double>> scatter;  // the median relative residual of each kind of measurement
  std::vector<Comparison> comparisons;                  // with the very runs that were fitted
};

/// Values that the runs say nothing about stay as `base` has them. Throws InputError and Interrupted.
Fit fit_platform(const Platform& base, const std::vector<MeasuredRun>& runs, const FitOptions& options);

}  // namespace joulecast
