#pragma once

#include <string>
#include <vector>

#include "sim/sweep/results.hpp"

namespace joulecast {

/// At least three digits, and never an exponent, so that a column can be compared by eye.
std::string digits(double value);

/// Results for a person to read: a table, what its marks mean, and what the figures rest on. There must be at least
/// one.
std::string result_table(const std::vector<Result>& results);

}  // namespace joulecast
