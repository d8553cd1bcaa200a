// Finds the jobs that ran on a node at the same time, and divides the node among them by their processors.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "sim/schedule/traces/trace.hpp"

namespace joulecast {

/// `node_lists` has one of Slurm's, such as "n[01-03,07],gpu1", for each job. Sets the jobs' `share`.
void find_shared_nodes(Trace& trace, const std::vector<std::string_view>& node_lists);

}  // namespace joulecast
