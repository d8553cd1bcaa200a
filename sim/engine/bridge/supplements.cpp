#include "sim/engine/bridge/supplements.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <simgrid/s4u/Actor.hpp>

#include "sim/engine/bridge/callbacks.hpp"

// SimGrid exports these, and installs no header for them.
namespace simgrid::smpi {
struct ActorExt {
  static xbt::Extension<s4u::Actor, ActorExt> EXTENSION_ID;  // NOLINT(readability-identifier-naming)
  [[nodiscard]] MPI_Comm comm_world() const;
};
}  // namespace simgrid::smpi

namespace joulecast::bridge {
namespace {

int inherit_handler(int error, MPI_Comm from, MPI_Comm to) {
  if (error == MPI_SUCCESS && caller().returning_errors.contains(from)) caller().returning_errors.insert(to);
  return error;
}

}  // namespace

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
  const int error = delete_attributes(MPI_COMM_SELF);
  return error == MPI_SUCCESS ? PMPI_Finalize() : error;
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

int duplicate(MPI_Comm comm, MPI_Comm* copy) {
  const int error = PMPI_Comm_dup(comm, copy);
  return error == MPI_SUCCESS ? inherit_handler(copy_attributes(comm, *copy), comm, *copy) : error;
}

int create_for_group(MPI_Comm comm, MPI_Group group, int /*tag*/, MPI_Comm* part) {
  // SMPI's own calls MPI_Comm_create, which may be a profiling wrapper of the caller's.
  return PMPI_Comm_create(comm, group, part);
}

int split(MPI_Comm comm, int colour, int key, MPI_Comm* part) {
  const int error = PMPI_Comm_split(comm, colour, key, part);
  return inherit_handler(error, comm, *part);
}

int split_by_node(MPI_Comm comm, int type, int key, MPI_Info /*info*/, MPI_Comm* part) {
  if (type != MPI_UNDEFINED && type != MPI_COMM_TYPE_SHARED) return MPI_ERR_ARG;
  // To SMPI each socket is a host.
  return split(comm, type == MPI_UNDEFINED ? MPI_UNDEFINED : caller().host->node(), key, part);
}

int free_comm(MPI_Comm* comm) {
  const int error = delete_attributes(*comm);
  caller().returning_errors.erase(*comm);
  return error == MPI_SUCCESS ? PMPI_Comm_free(comm) : error;
}

int parent_comm(MPI_Comm* parent) {
  *parent = MPI_COMM_NULL;
  return MPI_SUCCESS;
}

int topology_of(MPI_Comm comm, int* kind) {
  int dimensions = 0;
  const int error = PMPI_Cartdim_get(comm, &dimensions);
  *kind = error == MPI_SUCCESS ? MPI_CART : MPI_UNDEFINED;
  return error == MPI_ERR_TOPOLOGY ? MPI_SUCCESS : error;
}

int set_handler(MPI_Comm comm, MPI_Errhandler handler) {
  if (handler != MPI_ERRORS_RETURN && handler != MPI_ERRORS_ARE_FATAL) return MPI_ERR_ARG;
  caller().returning_errors.erase(comm);
  if (handler == MPI_ERRORS_RETURN) caller().returning_errors.insert(comm);
  return MPI_SUCCESS;
}

int get_handler(MPI_Comm comm, MPI_Errhandler* handler) {
  *handler = caller().returning_errors.contains(comm) ? MPI_ERRORS_RETURN : MPI_ERRORS_ARE_FATAL;
  return MPI_SUCCESS;
}

int free_handler(MPI_Errhandler* handler) {
  *handler = MPI_ERRHANDLER_NULL;
  return MPI_SUCCESS;
}

int class_of_error(int code, int* error_class) {
  *error_class = code;
  return MPI_SUCCESS;
}

int match_size(int type_class, int size, MPI_Datatype* type) {
  static const std::map<std::pair<int, int>, MPI_Datatype> types = {
      {{MPI_TYPECLASS_INTEGER, 1}, MPI_INT8_T},
      {{MPI_TYPECLASS_INTEGER, 2}, MPI_INT16_T},
      {{MPI_TYPECLASS_INTEGER, 4}, MPI_INT},
      {{MPI_TYPECLASS_INTEGER, 8}, MPI_INT64_T},
      {{MPI_TYPECLASS_REAL, 4}, MPI_FLOAT},
      {{MPI_TYPECLASS_REAL, 8}, MPI_DOUBLE},
      {{MPI_TYPECLASS_COMPLEX, 8}, MPI_C_FLOAT_COMPLEX},
      {{MPI_TYPECLASS_COMPLEX, 16}, MPI_C_DOUBLE_COMPLEX}};
  const auto found = types.find({type_class, size});
  if (found == types.end()) return MPI_ERR_ARG;
  *type = found->second;
  return MPI_SUCCESS;
}

}  // namespace joulecast::bridge
