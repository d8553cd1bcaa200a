// This file defines MPI_* and Open MPI's predefined handles, hidden from everything outside the engine's library.
#include "sim/engine/kernel_mpi.hpp"

#include <mpi.h>

#include <algorithm>
#include <array>
#include <map>
#include <unordered_map>
#include <unordered_set>

#include "sim/engine/bridge/bridge.hpp"
#include "sim/engine/fatal.hpp"
#include "sim/engine/simulated_rank.hpp"

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name): Open MPI's names
// clang-format off
#define OBJECTS(OBJECT) \
  OBJECT(communicator, mpi_comm_world) OBJECT(communicator, mpi_comm_null) OBJECT(request, request_null) \
  OBJECT(group, mpi_group_null) OBJECT(op, mpi_op_null) OBJECT(op, mpi_op_sum) OBJECT(op, mpi_op_max) \
  OBJECT(datatype, mpi_datatype_null) OBJECT(datatype, mpi_byte) OBJECT(datatype, mpi_packed) \
  OBJECT(datatype, mpi_double) OBJECT(datatype, mpi_float) OBJECT(datatype, mpi_int) \
  OBJECT(datatype, mpi_unsigned_short)
// clang-format on

struct ompi_predefined_communicator_t : joulecast::bridge::ObjectRoom {};
struct ompi_predefined_datatype_t : joulecast::bridge::ObjectRoom {};
struct ompi_predefined_group_t : joulecast::bridge::ObjectRoom {};
struct ompi_predefined_op_t : joulecast::bridge::ObjectRoom {};
struct ompi_predefined_request_t : joulecast::bridge::ObjectRoom {};
#define DEFINE_OBJECT(kind, name) ompi_predefined_##kind##_t ompi_##name;
OBJECTS(DEFINE_OBJECT)

namespace {

namespace bridge = joulecast::bridge;

/// Lets the time of the rank's work so far pass, as it must before anything that other ranks can see.
void catch_up() {
  if (auto* const rank = joulecast::SimulatedRank::current()) rank->catch_up();
}

template <class... Arguments>
int call(const bridge::Function& function, Arguments... arguments) {
  const std::array<bridge::Word, sizeof...(Arguments)> words{bridge::word_of(arguments)...};
  return bridge::as<int>(bridge::call(function, bridge::Dialect::c, words.data()));
}

/// The bridge's line, with SMPI's own function behind it. Only libsimgrid defines PMPI_* here.
template <auto function>
const bridge::Function& of_smpi(std::string_view name) {
  static const bridge::Function line{name, false, bridge::find_function(name)->arguments,
                                     [](const bridge::Word* words) { return bridge::invoke(function, words); }};
  return line;
}

#define SMPI(name, ...) call(of_smpi<PMPI_##name>(#name) __VA_OPT__(, ) __VA_ARGS__)
#define BRIDGE(name, ...) call(*bridge::find_function(#name), __VA_ARGS__)

/// The same, for a call in which the rank receives so many messages.
void catch_up_and_count(int messages, int count, MPI_Datatype type) {
  joulecast::SimulatedRank* const rank = joulecast::SimulatedRank::current();
  if (rank == nullptr) return;
  rank->catch_up();
  int size = 1;
  if (type != MPI_BYTE) MPI_Type_size(type, &size);
  rank->tally().messages += messages;
  rank->tally().message_bytes += joulecast::Bytes(1.0 * messages * count * size);
}

/// Whether each vector type describes matrix entries of a run that skips its arithmetic. Nothing reads those, and
/// copying them would take most of such a run's time. A message to or from MPI_BOTTOM, which is null, has no data.
std::unordered_map<MPI_Datatype, bool> hollow_types;
/// The buffers into which such entries were "packed", until they are sent.
std::unordered_set<const void*> hollow_buffers;

/// The size of `n` items in bytes if they need not be copied, else 0.
int hollow_size(int n, MPI_Datatype type) {
  const auto found = hollow_types.find(type);
  int size = 0;
  if (found != hollow_types.end() && found->second) MPI_Type_size(type, &size);
  return n * size;
}

template <class Pointer>
void drop_hollow_data(Pointer& data, int& n, MPI_Datatype& type) {
  if (const int size = type == MPI_BYTE ? 0 : hollow_size(n, type); size > 0) {
    data = nullptr;
    n = size;
    type = MPI_BYTE;
  }
}

int rank_in(MPI_Comm comm) {
  int rank = 0;
  MPI_Comm_rank(comm, &rank);
  return rank;
}

int size_of(MPI_Comm comm) {
  int size = 0;
  MPI_Comm_size(comm, &size);
  return size;
}

[[noreturn]] void missing_function() { joulecast::fatal("ScaLAPACK called an MPI function that the kernels lack"); }

}  // namespace

// Functions that are only passed on: FUNCTION(name, parameters, arguments...)
#define LOCAL_FUNCTIONS(FUNCTION)                                                                        \
  FUNCTION(Initialized, (int* flag), flag)                                                               \
  FUNCTION(Comm_rank, (MPI_Comm comm, int* rank), comm, rank)                                            \
  FUNCTION(Comm_size, (MPI_Comm comm, int* size), comm, size)                                            \
  FUNCTION(Comm_group, (MPI_Comm comm, MPI_Group * group), comm, group)                                  \
  FUNCTION(Comm_free, (MPI_Comm * comm), comm)                                                           \
  FUNCTION(Comm_get_attr, (MPI_Comm comm, int key, void* value, int* found), comm, key, value, found)    \
  FUNCTION(Group_incl, (MPI_Group group, int n, const int* ranks, MPI_Group* out), group, n, ranks, out) \
  FUNCTION(Group_free, (MPI_Group * group), group)                                                       \
  FUNCTION(Type_size, (MPI_Datatype type, int* size), type, size)                                        \
  FUNCTION(Type_commit, (MPI_Datatype * type), type)                                                     \
  FUNCTION(Type_free, (MPI_Datatype * type), type)                                                       \
  FUNCTION(Op_create, (MPI_User_function * function, int commutes, MPI_Op* op), function, commutes, op)  \
  FUNCTION(Op_free, (MPI_Op * op), op)                                                                   \
  FUNCTION(Pack_size, (int n, MPI_Datatype type, MPI_Comm comm, int* size), n, type, comm, size)         \
  FUNCTION(Testall, (int n, MPI_Request* requests, int* done, MPI_Status* statuses), n, requests, done, statuses)

#define VISIBLE_FUNCTIONS(FUNCTION)                                                                                    \
  FUNCTION(Finalize, ())                                                                                               \
  FUNCTION(Barrier, (MPI_Comm comm), comm)                                                                             \
  FUNCTION(Comm_create, (MPI_Comm comm, MPI_Group group, MPI_Comm * out), comm, group, out)                            \
  FUNCTION(Comm_dup, (MPI_Comm comm, MPI_Comm * out), comm, out)                                                       \
  FUNCTION(Comm_split, (MPI_Comm comm, int color, int key, MPI_Comm* out), comm, color, key, out)                      \
  FUNCTION(Issend, (const void* data, int n, MPI_Datatype type, int to, int tag, MPI_Comm comm, MPI_Request* request), \
           data, n, type, to, tag, comm, request)

#define DEFINE_LOCAL(name, parameters, ...) \
  int MPI_##name parameters { return SMPI(name, __VA_ARGS__); }
#define DEFINE_VISIBLE(name, parameters, ...) \
  int MPI_##name parameters {                 \
    catch_up();                               \
    return SMPI(name, __VA_ARGS__);           \
  }
LOCAL_FUNCTIONS(DEFINE_LOCAL)
VISIBLE_FUNCTIONS(DEFINE_VISIBLE)

int MPI_Init(int* argc, char*** argv) {
  [[maybe_unused]] static const bool is_adopted = (bridge::adopt_objects(joulecast::kernel_mpi_symbol), true);
  return BRIDGE(Init, argc, argv);
}

int MPI_Abort(MPI_Comm comm, int code) { return BRIDGE(Abort, comm, code); }
MPI_Fint MPI_Comm_c2f(MPI_Comm comm) { return BRIDGE(Comm_c2f, comm); }
int MPI_Type_match_size(int kind, int size, MPI_Datatype* type) { return BRIDGE(Type_match_size, kind, size, type); }

// The next two fill in no statuses: neither the kernels nor BLACS read them.
int MPI_Waitany(int n, MPI_Request* requests, int* index, MPI_Status* /*status*/) {
  catch_up();
  const std::span all(requests, n);
  if (std::ranges::count(all, MPI_REQUEST_NULL) != n - 1) return SMPI(Waitany, n, requests, index, MPI_STATUS_IGNORE);
  // SMPI's MPI_Wait costs much less.
  *index =
      static_cast<int>(std::ranges::find_if(all, [](auto each) { return each != MPI_REQUEST_NULL; }) - all.begin());
  return SMPI(Wait, requests + *index, MPI_STATUS_IGNORE);
}

int MPI_Waitall(int n, MPI_Request* requests, MPI_Status* /*statuses*/) {
  catch_up();
  // One after another takes the same simulated time; SMPI's own MPI_Waitall is quadratic in n.
  for (MPI_Request& request : std::span(requests, n)) {
    if (request != MPI_REQUEST_NULL) SMPI(Wait, &request, MPI_STATUS_IGNORE);
  }
  return MPI_SUCCESS;
}

int MPI_Type_vector(int n, int size, int stride, MPI_Datatype type, MPI_Datatype* out) {
  SMPI(Type_vector, n, size, stride, type, out);
  // A pivot travels as two numbers, its value and its row, and does steer the run.
  const bool entries = (type == MPI_DOUBLE || type == MPI_FLOAT) && long{n} * size > 2;
  hollow_types[*out] = entries && !joulecast::this_machine().computes();
  return MPI_SUCCESS;
}

int MPI_Pack(const void* in, int n, MPI_Datatype type, void* out, int size, int* position, MPI_Comm comm) {
  const int skipped = hollow_size(n, type);
  if (skipped == 0) return SMPI(Pack, in, n, type, out, size, position, comm);
  *position += skipped;
  hollow_buffers.insert(out);
  return MPI_SUCCESS;
}

int MPI_Send(const void* data, int n, MPI_Datatype type, int to, int tag, MPI_Comm comm) {
  catch_up();
  drop_hollow_data(data, n, type);
  return SMPI(Send, data, n, type, to, tag, comm);
}

int MPI_Isend(const void* data, int n, MPI_Datatype type, int to, int tag, MPI_Comm comm, MPI_Request* request) {
  catch_up();
  // Both ends must go without data: SMPI would never free its copy of a message that the receiver does not take.
  if (type == MPI_PACKED && hollow_buffers.erase(data) > 0) data = nullptr;
  return SMPI(Isend, data, n, type, to, tag, comm, request);
}

int MPI_Recv(void* data, int n, MPI_Datatype type, int from, int tag, MPI_Comm comm, MPI_Status* status) {
  catch_up_and_count(1, n, type);
  drop_hollow_data(data, n, type);
  return SMPI(Recv, data, n, type, from, tag, comm, status);
}

int MPI_Irecv(void* data, int n, MPI_Datatype type, int from, int tag, MPI_Comm comm, MPI_Request* request) {
  catch_up_and_count(1, n, type);
  return SMPI(Irecv, data, n, type, from, tag, comm, request);
}

int MPI_Bcast(void* data, int n, MPI_Datatype type, int root, MPI_Comm comm) {
  catch_up_and_count(rank_in(comm) == root ? 0 : 1, n, type);
  drop_hollow_data(data, n, type);
  return SMPI(Bcast, data, n, type, root, comm);
}

int MPI_Reduce(const void* in, void* out, int n, MPI_Datatype type, MPI_Op op, int root, MPI_Comm comm) {
  catch_up_and_count(rank_in(comm) == root ? size_of(comm) - 1 : 0, n, type);
  return SMPI(Reduce, in, out, n, type, op, root, comm);
}

int MPI_Allreduce(const void* in, void* out, int n, MPI_Datatype type, MPI_Op op, MPI_Comm comm) {
  catch_up_and_count(rank_in(comm) == 0 ? size_of(comm) - 1 : 1, n, type);
  return SMPI(Allreduce, in, out, n, type, op, comm);
}
// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)

void* joulecast::kernel_mpi_symbol(std::string_view symbol) {
#define ENTRY(name) {#name, reinterpret_cast<void*>(&(name))},
#define FUNCTION_ENTRY(name, ...) ENTRY(MPI_##name)
#define OBJECT_ENTRY(kind, name) ENTRY(ompi_##name)
  // clang-format off
  static const std::map<std::string_view, void*> symbols = {
      LOCAL_FUNCTIONS(FUNCTION_ENTRY) VISIBLE_FUNCTIONS(FUNCTION_ENTRY) OBJECTS(OBJECT_ENTRY)
      ENTRY(MPI_Init) ENTRY(MPI_Abort) ENTRY(MPI_Comm_c2f) ENTRY(MPI_Type_match_size) ENTRY(MPI_Waitany)
      ENTRY(MPI_Waitall) ENTRY(MPI_Type_vector) ENTRY(MPI_Pack) ENTRY(MPI_Send) ENTRY(MPI_Isend)
      ENTRY(MPI_Recv) ENTRY(MPI_Irecv) ENTRY(MPI_Bcast) ENTRY(MPI_Reduce) ENTRY(MPI_Allreduce)};
  // clang-format on
  if (const auto found = symbols.find(symbol); found != symbols.end()) return found->second;
  return symbol.starts_with("MPI_") ? reinterpret_cast<void*>(missing_function) : nullptr;
}
