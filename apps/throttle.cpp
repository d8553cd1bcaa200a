// joulecast throttle and joulecast restore
#include <fmt/core.h>

#include <cstdlib>

#include "apps/commands.hpp"
#include "apps/exit_status.hpp"
#include "apps/users_command.hpp"
#include "calib/meters/throttle_lease.hpp"
#include "sim/io/input_error.hpp"
#include "sim/io/values.hpp"

namespace joulecast {

int throttle(const ThrottleOptions& options) {
  if (options.command.empty() || (!options.throttle.is_set() && !options.dvfs)) {
    throw InputError(
        "give a cap, a clock or --dvfs, and the command after --, as in: joulecast throttle --power-cap 100W -- "
        "./solver");
  }
  if (options.throttle.power_cap.value_or(Watts(1)) < Watts(1)) throw InputError("--power-cap", "must be at least 1 W");
  ThrottleLease lease(options.throttle, options.dvfs);
  const Throttle& set = lease.throttle();
  if (set.power_cap) setenv(power_cap_variable, cap_word(set).c_str(), 1);
  if (set.frequency) setenv(frequency_variable, clock_word(set).c_str(), 1);
  if (options.dvfs) setenv(dvfs_variable, "1", 1);
  int status = 0;
  try {
    status = run_command(options.command);
  } catch (const InputError&) {
    lease.release();
    throw;
  }
  lease.release();
  return status;
}

int restore() {
  switch (restore_node()) {
    case Restoration::not_needed: fmt::print(stderr, "No saved settings; there is nothing to restore.\n"); break;
    case Restoration::done: fmt::print(stderr, "Restored this node's cap and clocks.\n"); break;
    case Restoration::still_held:
      fmt::print(stderr, "A running program holds this node's cap or clock; they are restored when it ends.\n");
      return exit_failed;
  }
  return 0;
}

}  // namespace joulecast
