// The check of docs/validation.md on measured caps and clocks, through calibrate and validate.
#pragma once

#include <string>
#include <vector>

#include "tests/support/programs.hpp"

namespace joulecast::testing {

/// Absolute errors of one program, at the settings that were not fitted.
struct CapResponse {
  std::string data;
  std::string program;
  std::vector<double> time{};
  std::vector<double> power{};    // where no cap binds
  std::vector<double> repeats{};  // by how much the times of two runs at one setting differ
};

/// Fits each table to every third setting of each series, and to its loosest. Throws if a command fails.
std::vector<CapResponse> check_cap_response(const Sandbox& sandbox);

double median(std::vector<double> values);

}  // namespace joulecast::testing
