// This file defines MPI_* and Open MPI's predefined handles, hidden from everything outside the engine's library. It
// calls SMPI under the names PMPI_*, which only libsimgrid provides here. Handles that SMPI creates pass through as
// they are; the predefined ones, and the constants that differ, are translated by argument type.
#include "sim/engine/mpi_bridge.hpp"

#include <fmt/core.h>
#include <mpi.h>

#include <algorithm>
#include <map>
#include <span>
#include <type_traits>
#include <unordered_map>
#include <unordered_set>

#include "sim/engine/fatal.hpp"
#include "sim/engine/simulated_rank.hpp"
#include "sim/engine/smpi_constants.hpp"

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name): Open MPI's names
struct ompi_predefined_communicator_t {};
struct ompi_predefined_datatype_t {};
struct ompi_predefined_op_t {};
struct ompi_predefined_request_t {};
ompi_predefined_communicator_t ompi_mpi_comm_world;
ompi_predefined_communicator_t ompi_mpi_comm_null;
ompi_predefined_request_t ompi_request_null;
#define DEFINE_TYPE(object, name) ompi_predefined_datatype_t ompi_mpi_##object;
#define DEFINE_OP(object, name) ompi_predefined_op_t ompi_mpi_op_##object;
JOULECAST_BRIDGED_TYPES(DEFINE_TYPE)
JOULECAST_BRIDGED_OPS(DEFINE_OP)

namespace {

using joulecast::smpi::constants;

template <class Plain>
Plain to_smpi(Plain value) {
  return value;
}

MPI_Comm to_smpi(MPI_Comm comm) {
  if (comm == MPI_COMM_WORLD) return static_cast<MPI_Comm>(joulecast::smpi::world());
  return comm == MPI_COMM_NULL ? nullptr : comm;
}

MPI_Datatype to_smpi(MPI_Datatype type) {
#define TRANSLATE_TYPE(object, name) \
  if (type == static_cast<void*>(&ompi_mpi_##object)) return static_cast<MPI_Datatype>(constants.type_##object);
  JOULECAST_BRIDGED_TYPES(TRANSLATE_TYPE)
  return type;
}

MPI_Op to_smpi(MPI_Op op) {
#define TRANSLATE_OP(object, name) \
  if (op == static_cast<void*>(&ompi_mpi_op_##object)) return static_cast<MPI_Op>(constants.op_##object);
  JOULECAST_BRIDGED_OPS(TRANSLATE_OP)
  return op;
}

// SMPI neither reads nor writes MPI_BOTTOM, which is null in Open MPI. That is how a message goes without data.
void* to_smpi(void* buffer) { return buffer == nullptr ? constants.bottom : buffer; }
const void* to_smpi(const void* buffer) { return buffer == nullptr ? constants.bottom : buffer; }

template <class Plain>
void from_smpi(Plain /*unused*/) {}

void from_smpi(MPI_Comm* comm) {
  if (*comm == nullptr) *comm = MPI_COMM_NULL;
}

void from_smpi(MPI_Request* request) {
  if (*request == nullptr) *request = MPI_REQUEST_NULL;
}

/// Calls SMPI. As with MPI's default handler, an error ends the run.
template <class... Parameters>
int call(const char* name, int (*function)(Parameters...), std::type_identity_t<Parameters>... arguments) {
  if (function(to_smpi(arguments)...) != MPI_SUCCESS) joulecast::fatal(fmt::format("MPI_{} failed", name));
  (from_smpi(arguments), ...);
  return MPI_SUCCESS;
}

#define SMPI(name, ...) call(#name, PMPI_##name __VA_OPT__(, ) __VA_ARGS__)

/// Lets the time of the rank's work so far pass, as it must before anything that other ranks can see.
void catch_up() {
  if (auto* const rank = joulecast::SimulatedRank::current()) rank->catch_up();
}

/// The same, for a call in which the rank receives so many messages.
void catch_up_and_count(int messages, int count, MPI_Datatype type) {
  joulecast::SimulatedRank* const rank = joulecast::SimulatedRank::current();
  if (rank == nullptr) return;
  rank->catch_up();
  int size = 1;
  if (type != MPI_BYTE) SMPI(Type_size, type, &size);
  rank->tally().messages += messages;
  rank->tally().message_bytes += joulecast::Bytes(1.0 * messages * count * size);
}

/// Whether each vector type describes matrix entries of a run that skips its arithmetic. Nothing reads those, and
/// copying them would take most of such a run's time.
std::unordered_map<MPI_Datatype, bool> hollow_types;
/// The buffers into which such entries were "packed", until they are sent.
std::unordered_set<const void*> hollow_buffers;

/// The size of `n` items in bytes if they need not be copied, else 0.
int hollow_size(int n, MPI_Datatype type) {
  const auto found = hollow_types.find(type);
  int size = 0;
  if (found != hollow_types.end() && found->second) SMPI(Type_size, type, &size);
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
  SMPI(Comm_rank, comm, &rank);
  return rank;
}

int size_of(MPI_Comm comm) {
  int size = 0;
  SMPI(Comm_size, comm, &size);
  return size;
}

int source_to_smpi(int source) { return source == MPI_ANY_SOURCE ? constants.any_source : source; }

/// Shows SMPI its own null requests for the length of a call.
class Requests {
 public:
  Requests(MPI_Request* requests, int count) : requests_(requests, count) {
    for (MPI_Request& request : requests_) {
      if (request == MPI_REQUEST_NULL) request = nullptr;
    }
  }
  Requests(const Requests&) = delete;
  Requests& operator=(const Requests&) = delete;
  ~Requests() {
    for (MPI_Request& request : requests_) from_smpi(&request);
  }

 private:
  std::span<MPI_Request> requests_;
};

[[noreturn]] void missing_function() { joulecast::fatal("ScaLAPACK called an MPI function that the bridge lacks"); }

}  // namespace

// Functions whose arguments need nothing but to_smpi(): FUNCTION(name, parameters, arguments...)
#define LOCAL_FUNCTIONS(FUNCTION)                                                                        \
  FUNCTION(Init, (int* argc, char*** argv), argc, argv)                                                  \
  FUNCTION(Initialized, (int* flag), flag)                                                               \
  FUNCTION(Comm_rank, (MPI_Comm comm, int* rank), comm, rank)                                            \
  FUNCTION(Comm_size, (MPI_Comm comm, int* size), comm, size)                                            \
  FUNCTION(Comm_group, (MPI_Comm comm, MPI_Group * group), comm, group)                                  \
  FUNCTION(Comm_free, (MPI_Comm * comm), comm)                                                           \
  FUNCTION(Group_incl, (MPI_Group group, int n, const int* ranks, MPI_Group* out), group, n, ranks, out) \
  FUNCTION(Group_free, (MPI_Group * group), group)                                                       \
  FUNCTION(Type_commit, (MPI_Datatype * type), type)                                                     \
  FUNCTION(Type_free, (MPI_Datatype * type), type)                                                       \
  FUNCTION(Op_create, (MPI_User_function * function, int commutes, MPI_Op* op), function, commutes, op)  \
  FUNCTION(Op_free, (MPI_Op * op), op)                                                                   \
  FUNCTION(Pack_size, (int n, MPI_Datatype type, MPI_Comm comm, int* size), n, type, comm, size)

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
  joulecast::smpi::Status own{};
  SMPI(Recv, data, n, type, source_to_smpi(from), tag, comm, reinterpret_cast<MPI_Status*>(&own));
  if (status != MPI_STATUS_IGNORE) *status = {own.source, own.tag, MPI_SUCCESS, 0, static_cast<std::size_t>(own.count)};
  return MPI_SUCCESS;
}

int MPI_Irecv(void* data, int n, MPI_Datatype type, int from, int tag, MPI_Comm comm, MPI_Request* request) {
  catch_up_and_count(1, n, type);
  return SMPI(Irecv, data, n, type, source_to_smpi(from), tag, comm, request);
}

// The next three fill in no statuses: neither the kernels nor BLACS read them.
int MPI_Waitany(int n, MPI_Request* requests, int* index, MPI_Status* /*status*/) {
  catch_up();
  // SMPI's MPI_Wait costs much less.
  if (const std::span all(requests, n); std::ranges::count(all, MPI_REQUEST_NULL) == n - 1) {
    *index =
        static_cast<int>(std::ranges::find_if(all, [](auto each) { return each != MPI_REQUEST_NULL; }) - all.begin());
    return SMPI(Wait, requests + *index, nullptr);
  }
  const Requests translated(requests, n);
  return SMPI(Waitany, n, requests, index, nullptr);
}

int MPI_Testall(int n, MPI_Request* requests, int* done, MPI_Status* /*statuses*/) {
  const Requests translated(requests, n);
  return SMPI(Testall, n, requests, done, nullptr);
}

int MPI_Waitall(int n, MPI_Request* requests, MPI_Status* /*statuses*/) {
  catch_up();
  // One after another takes the same simulated time; SMPI's own MPI_Waitall is quadratic in n.
  for (MPI_Request& request : std::span(requests, n)) {
    if (request != MPI_REQUEST_NULL) SMPI(Wait, &request, nullptr);
  }
  return MPI_SUCCESS;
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

MPI_Fint MPI_Comm_c2f(MPI_Comm comm) { return PMPI_Comm_c2f(to_smpi(comm)); }

int MPI_Comm_get_attr(MPI_Comm comm, int key, void* value, int* found) {
  if (key != MPI_TAG_UB) missing_function();
  return SMPI(Comm_get_attr, comm, constants.tag_upper_bound, value, found);
}

int MPI_Type_match_size(int type_class, int size, MPI_Datatype* type) {
  if (type_class != MPI_TYPECLASS_INTEGER || size != sizeof(int)) missing_function();
  *type = MPI_INT;
  return MPI_SUCCESS;
}

int MPI_Abort(MPI_Comm /*comm*/, int code) {
  joulecast::fatal(fmt::format("a rank called MPI_Abort with code {}", code));
}
// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)

void* joulecast::bridged_symbol(std::string_view symbol) {
#define ENTRY(name) {#name, reinterpret_cast<void*>(&(name))},
#define FUNCTION_ENTRY(name, ...) ENTRY(MPI_##name)
#define TYPE_ENTRY(object, name) ENTRY(ompi_mpi_##object)
#define OP_ENTRY(object, name) ENTRY(ompi_mpi_op_##object)
  // clang-format off
  static const std::map<std::string_view, void*> symbols = {
      LOCAL_FUNCTIONS(FUNCTION_ENTRY) VISIBLE_FUNCTIONS(FUNCTION_ENTRY)
      JOULECAST_BRIDGED_TYPES(TYPE_ENTRY) JOULECAST_BRIDGED_OPS(OP_ENTRY)
      ENTRY(MPI_Type_vector) ENTRY(MPI_Pack) ENTRY(MPI_Send) ENTRY(MPI_Isend)
      ENTRY(MPI_Recv) ENTRY(MPI_Irecv) ENTRY(MPI_Waitany) ENTRY(MPI_Testall) ENTRY(MPI_Waitall)
      ENTRY(MPI_Bcast) ENTRY(MPI_Reduce) ENTRY(MPI_Allreduce)
      ENTRY(MPI_Comm_c2f) ENTRY(MPI_Comm_get_attr) ENTRY(MPI_Type_match_size) ENTRY(MPI_Abort)
      ENTRY(ompi_mpi_comm_world) ENTRY(ompi_mpi_comm_null) ENTRY(ompi_request_null)};
  // clang-format on
  if (const auto found = symbols.find(symbol); found != symbols.end()) return found->second;
  return symbol.starts_with("MPI_") ? reinterpret_cast<void*>(missing_function) : nullptr;
}
