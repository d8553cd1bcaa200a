// SimGrid never forgets a message that a test has ended, and searches all of those whenever it ends another. So the
// bridge only peeks with MPI_Test, and ends each message with MPI_Wait; apps/smpi_shortcuts.cpp makes that possible.
#pragma once

/// A test that is given this status leaves its request as it is.
extern "C" void* joulecast_peeking_status();
