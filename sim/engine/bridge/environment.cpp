#include "sim/engine/bridge/environment.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <simgrid/s4u/Actor.hpp>

#include "sim/engine/bridge/communicators.hpp"

// SimGrid exports these, and installs no header for them.
namespace simgrid::smpi {
struct ActorExt {
  static xbt::Extension<s4u::Actor, ActorExt> EXTENSION_ID;  // NOLINT(readability-identifier-naming)
  [[nodiscard]] MPI_Comm comm_world() const;
};
}  // namespace simgrid::smpi

namespace joulecast::bridge {

int initialise(int* /*argc*/, char*** /*argv*/) {
  const int error = PMPI_Init(nullptr, nullptr);
  // Only smpirun sets this. Until then it is a stand-in, whose messages match those of any communicator.
  MPI_COMM_WORLD = simgrid::s4u::Actor::self()->extension<simgrid::smpi::ActorExt>()->comm_world();
  return error;
}

int initialise_threads(int* argc, char*** argv, int required, int* provided) {
  *provided = std::min(required, MPI_THREAD_FUNNELED);
  return initialise(argc, argv);
}

int is_initialised(int* flag) {
  // It stays true after MPI_Finalize.
  PMPI_Finalized(flag);
  return *flag != 0 ? MPI_SUCCESS : PMPI_Initialized(flag);
}

int query_threads(int* provided) {
  *provided = MPI_THREAD_FUNNELED;
  return MPI_SUCCESS;
}

int is_main_thread(int* flag) {
  *flag = 1;
  return MPI_SUCCESS;
}

int finalise() {
  delete_attributes(MPI_COMM_SELF);
  return PMPI_Finalize();
}

int abort_job(MPI_Comm /*comm*/, int code) {
  // A job that was cut short must not pass for one that succeeded.
  caller().host->abort(fmt::format("called MPI_Abort with code {}", code), code % 256 == 0 ? 1 : code);
  return MPI_ERR_OTHER;
}

int processor_name(char* name, int* length) {
  *length = static_cast<int>(fmt::format_to(name, "node-{}", caller().host->node()) - name);
  name[*length] = '\0';
  return MPI_SUCCESS;
}

int detach_buffer(void* address, int* size) {
  void* unwanted = nullptr;
  return PMPI_Buffer_detach(caller().dialect == Dialect::fortran ? static_cast<void*>(&unwanted) : address, size);
}

int control_profiling() { return MPI_SUCCESS; }

int class_of_error(int code, int* error_class) {
  *error_class = code;
  return MPI_SUCCESS;
}

}  // namespace joulecast::bridge
