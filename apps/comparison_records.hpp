// Predictions beside measurements, as rows of tables.
#pragma once

#include <vector>

#include "calib/fit/validation.hpp"
#include "sim/io/table.hpp"

namespace joulecast {

std::vector<Record> records_of(const std::vector<Comparison>& comparisons);
std::vector<Record> records_of(const std::vector<ErrorSummary>& summaries);

}  // namespace joulecast
