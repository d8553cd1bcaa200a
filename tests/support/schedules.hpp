// Made-up traces, and the studies on real ones that both the tests and the benchmarks run.
#pragma once

#include <string>

#include "tests/support/programs.hpp"

namespace joulecast::testing {

/// A row of SWF; `wait` is the logged one.
std::string swf_row(long number, double submit, double run, int processors, double requested, double wait = -1);

/// Seeded jobs of all sizes that would keep that share of the nodes busy.
std::string random_swf(unsigned seed, int jobs, int nodes, double load);

/// KTH-SP2 on 100 nodes at 130 and 330 W, from 2024-01-01, with Italy's carbon and prices; add a policy.
std::string kth_scenario();

/// The rows of a CSV file, as objects with a number wherever a cell is one.
Json read_table(const std::string& text);

}  // namespace joulecast::testing
