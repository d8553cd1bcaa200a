// These take the place of SimGrid's functions in the worker, and in a user's program.

#include <dlfcn.h>

#include "sim/engine/bridge/peeking.hpp"

// SMPI reads the thread's CPU clock, a system call, twice in every MPI call, even when told not to use it. That is a
// fifth of its time.
extern "C" void xbt_os_threadtimer_start(void* /*timer*/) {}
extern "C" void xbt_os_threadtimer_stop(void* /*timer*/) {}

// SMPI numbers the messages of each pair of ranks, in hash tables with strings for keys, to keep their order across the
// two mailboxes of its eager mode. Our platforms leave that mode off, and one mailbox keeps the order by itself.
// NOLINTBEGIN(readability-convert-member-functions-to-static, readability-named-parameter): SimGrid's signatures
namespace simgrid::smpi {
struct Comm {
  unsigned get_sent_messages_count(int, int, int);
  unsigned get_received_messages_count(int, int, int);
  void increment_sent_messages_count(int, int, int);
  void increment_received_messages_count(int, int, int);
};
unsigned Comm::get_sent_messages_count(int, int, int) { return 0; }
unsigned Comm::get_received_messages_count(int, int, int) { return 0; }
void Comm::increment_sent_messages_count(int, int, int) {}
void Comm::increment_received_messages_count(int, int, int) {}

}  // namespace simgrid::smpi
// NOLINTEND(readability-convert-member-functions-to-static, readability-named-parameter)

#define FINISH_WAIT "_ZN7simgrid4smpi7Request11finish_waitEPPS1_P10MPI_Status"
void end_request(void* request, void* status) asm(FINISH_WAIT);  // NOLINT(misc-use-internal-linkage): SimGrid calls it
void end_request(void* request, void* status) {
  static const auto original = reinterpret_cast<decltype(&end_request)>(dlsym(RTLD_NEXT, FINISH_WAIT));
  if (status != joulecast_peeking_status()) original(request, status);
}
