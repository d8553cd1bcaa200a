// Turns regions of a pinned MPI program into rows of a runs file. Everything here is collective over MPI_COMM_WORLD.
#pragma once

#include <string>
#include <vector>

#include "calib/monitor/monitor.hpp"
#include "sim/model/measured_run.hpp"

namespace joulecast {

class Recorder {
 public:
  /// `file` is the runs file, "-" for standard output, or empty for none. Pins the ranks if there is a file or a
  /// placement. Throws InputError on all ranks.
  Recorder(std::string file, Placement placement);

  Monitor& monitor() { return monitor_; }

  /// A run of `problem` whose energies and window are those of the region.
  MeasuredRun run_of(const std::string& region, Activity activity, const Problem& problem, Seconds time);

  /// Not collective: rank 0 adds them to the file. If it cannot, it says why, prints them and returns false.
  [[nodiscard]] bool save(const std::vector<MeasuredRun>& runs) const;

 private:
  std::string file_;
  Placement placement_;
  Monitor monitor_;
};

/// The time once all ranks have arrived.
Seconds together();

}  // namespace joulecast
