#pragma once

namespace joulecast {

/// Whether the signal is one by which a program crashes.
bool is_crash(int signal);

/// From now on, such a signal ends the job with the rank and the place. Call it after SimGrid has set its handlers.
void report_crashes();

}  // namespace joulecast
