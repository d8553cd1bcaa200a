// What smpirun does, without its shell script and its temporary files.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "sim/engine/fatal.hpp"
#include "sim/io/smpi_files.hpp"

namespace joulecast {

struct Launch {
  std::function<void(int rank)> rank_main;
  std::vector<std::string> options = simgrid_options();
  /// Must end the process.
  std::function<void()> on_deadlock = [] { fatal("the simulated ranks are deadlocked"); };
  /// Runs once the platform is loaded, before any rank.
  std::function<void()> prepare = [] {};
};

/// Loads a platform written by platform_xml(), and runs the ranks. A process can do this once.
void launch(const std::string& platform_file, int ranks, const Launch& how);

}  // namespace joulecast
