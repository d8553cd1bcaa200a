#pragma once

#include <string>
#include <vector>

namespace joulecast {

/// Runs a user's command, and returns its status as a shell reports it. Signals are passed on, but for those of a
/// terminal's keys, which reach the command by themselves. They stay blocked afterwards. Throws InputError.
int run_command(std::vector<std::string> command);

}  // namespace joulecast
