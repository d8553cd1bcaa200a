// Which measured runs can be trusted, and which are repeats of each other.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "sim/model/measured_run.hpp"

namespace joulecast {

/// How many runs were passed over, by reason.
using Omissions = std::map<std::string, int>;

/// As in "3 of 9 runs left out (3 too short to time)".
std::string describe(const Omissions& omissions, std::size_t runs);

/// Groups of repeats, each from the fastest to the slowest, in the order of their first rows. Leaves out runs that are
/// very short, have impossible energies or, unless `allow_busy`, met other load.
std::vector<std::vector<MeasuredRun>> usable_repeats(const std::vector<MeasuredRun>& runs, bool allow_busy,
                                                     Omissions& omissions);

/// Whether a counted run has a cap, and its energies do not show that it stayed well under it. Its clock is then
/// unknown.
bool is_counted_under_cap(const MeasuredRun& run);

/// The mean of the repeats that are at most a little slower than the middle one; the others met some disturbance.
MeasuredRun typical_run(const std::vector<MeasuredRun>& repeats, Omissions& omissions);

}  // namespace joulecast
