// The MPI that the bridge provides. Each line names a function, what implements it, and its arguments.
#include <algorithm>
#include <array>
#include <boost/algorithm/string/predicate.hpp>
#include <utility>

#include "sim/engine/bridge/collective_calls.hpp"
#include "sim/engine/bridge/collectives.hpp"
#include "sim/engine/bridge/communicators.hpp"
#include "sim/engine/bridge/environment.hpp"
#include "sim/engine/bridge/messages.hpp"
#include "sim/engine/bridge/operations.hpp"
#include "sim/engine/bridge/topologies.hpp"

namespace joulecast::bridge {
namespace {

using Mode = Argument::Mode;

constexpr Argument pointer{Type::pointer}, c_pointer{Type::c_pointer}, c_only{Type::c_only}, text{Type::text},
    status{Type::status}, buffer{Type::buffer}, address{Type::address}, integer{Type::integer}, rank{Type::rank},
    tag{Type::tag}, number{Type::number}, position{Type::index}, order{Type::order}, comparison{Type::comparison},
    topology{Type::topology}, split_type{Type::split_type}, type_class{Type::type_class}, key{Type::key},
    error{Type::error}, comm{Type::comm}, type{Type::datatype}, op{Type::op}, group{Type::group}, info{Type::info},
    handler{Type::errhandler}, request{Type::request};
constexpr int each_rank = Argument::one_for_each_rank;

// A pointer to one item, or to as many as the argument at `length` says.
constexpr Argument in(Argument item, int length = Argument::single) { return {item.type, Mode::in, length}; }
constexpr Argument inout(Argument item, int length = Argument::single) { return {item.type, Mode::inout, length}; }
constexpr Argument out(Argument item, int length = Argument::single, int filled = Argument::single) {
  return {item.type, Mode::out, length, filled};
}

template <class Parameter>
consteval bool fits(Argument argument) {
  if (std::is_same_v<Parameter, Word>) return true;
  if (std::is_same_v<Parameter, MPI_Comm>) return argument.type == Type::comm && argument.mode == Mode::value;
  if (std::is_same_v<Parameter, MPI_Datatype>) return argument.type == Type::datatype && argument.mode == Mode::value;
  if (std::is_same_v<Parameter, int>) return is_integer(argument.type) && argument.mode == Mode::value;
  return std::is_pointer_v<Parameter> ==
         (argument.mode != Mode::value || is_handle(argument.type) || argument.type < Type::address);
}

template <Argument... arguments, class Result, class... Parameters>
consteval bool fits(Result (* /*function*/)(Parameters...)) {
  return sizeof...(arguments) <= most_arguments && (fits<Parameters>(arguments) && ...);
}

template <auto implementation, Argument... arguments>
constexpr Function line(std::string_view name, bool is_local, Type result = Type::error) {
  static_assert(fits<arguments...>(implementation));
  static constexpr std::array<Argument, sizeof...(arguments)> all{arguments...};
  return {name, is_local, all, [](const Word* words) { return bridge::invoke(implementation, words); }, result};
}

// Other ranks can tell when the first kind is called. The last kind is SMPI's own.
#define SEEN(name, implementation, ...) line<implementation __VA_OPT__(, ) __VA_ARGS__>(#name, false)
#define LOCAL(name, implementation, ...) line<implementation __VA_OPT__(, ) __VA_ARGS__>(#name, true)
#define SMPIS(name, ...) LOCAL(name, PMPI_##name, __VA_ARGS__)

#define DATA buffer, integer, type
#define MESSAGE DATA, rank, tag, comm
/// The non-blocking and the persistent form.
#define POSTED(name, lower, way)                                  \
  SEEN(I##lower, (post<Way::way, false>), MESSAGE, out(request)), \
      LOCAL(name##_init, (post<Way::way, true>), MESSAGE, out(request))
#define SEND(name, lower, way) SEEN(name, send<Way::way>, MESSAGE), POSTED(name, lower, way)
/// With its non-blocking form.
#define COLLECTIVE(name, lower, ...) \
  SEEN(name, Collective<lower>::run, __VA_ARGS__), SEEN(I##lower, Collective<lower>::start, __VA_ARGS__, out(request))
#define CONVERSIONS(name, handle)                                           \
  line<to_fortran<handle.type>, handle>(#name "_c2f", true, Type::pointer), \
      line<from_fortran<handle.type>, integer>(#name "_f2c", true, handle.type)

const std::array table = {
    SEEN(Init, initialise, c_only, c_only),
    SEEN(Init_thread, initialise_threads, c_only, c_only, integer, pointer),
    SEEN(Finalize, finalise),
    LOCAL(Abort, abort_job, comm, integer),
    LOCAL(Initialized, is_initialised, pointer),
    SMPIS(Finalized, pointer),
    LOCAL(Query_thread, query_threads, pointer),
    LOCAL(Is_thread_main, is_main_thread, pointer),
    SMPIS(Get_version, pointer, pointer),
    SMPIS(Get_library_version, out(text), pointer),
    LOCAL(Get_processor_name, processor_name, out(text), pointer),
    line<control_profiling>("Pcontrol", true, Type::pointer),
    SMPIS(Alloc_mem, address, info, pointer),
    SMPIS(Free_mem, pointer),
    LOCAL(Error_class, class_of_error, error, out(error)),
    SMPIS(Error_string, error, out(text), pointer),
    LOCAL(Comm_set_errhandler, set_handler, comm, handler),
    LOCAL(Comm_get_errhandler, get_handler, comm, out(handler)),
    LOCAL(Errhandler_free, free_handler, inout(handler)),
    SMPIS(Info_create, out(info)),
    SMPIS(Info_set, info, in(text), in(text)),
    SMPIS(Info_dup, info, out(info)),
    SMPIS(Info_free, inout(info)),

    SEND(Send, send, send),
    SEND(Rsend, rsend, send),
    SEND(Ssend, ssend, synchronous),
    SEND(Bsend, bsend, buffered),
    SEEN(Recv, receive, MESSAGE, out(status)),
    POSTED(Recv, recv, receive),
    SEEN(Sendrecv, send_and_receive, DATA, rank, tag, MESSAGE, out(status)),
    SEEN(Sendrecv_replace, send_and_replace, DATA, rank, tag, rank, tag, comm, out(status)),
    SEEN(Probe, probe, rank, tag, comm, out(status)),
    SEEN(Iprobe, iprobe, rank, tag, comm, pointer, out(status)),
    SMPIS(Buffer_attach, pointer, integer),
    LOCAL(Buffer_detach, detach_buffer, pointer, pointer),
    LOCAL(Get_count, get_count, in(status), type, out(number)),
    LOCAL(Get_elements, get_elements, in(status), type, out(number)),
    SMPIS(Test_cancelled, in(status), pointer),

    SEEN(Start, start, in(request)),
    SEEN(Startall, start_all, integer, in(request, 0)),
    SEEN(Cancel, cancel, in(request)),
    SEEN(Request_free, free_request, inout(request)),
    SEEN(Request_get_status, get_status, request, pointer, out(status)),
    SEEN(Wait, wait, inout(request), out(status)),
    SEEN(Waitall, wait_all, integer, inout(request, 0), out(status, 0)),
    SEEN(Waitany, wait_any, integer, inout(request, 0), out(position), out(status)),
    SEEN(Waitsome, wait_some, integer, inout(request, 0), out(number), out(position, 0, 2), out(status, 0, 2)),
    SEEN(Test, test, inout(request), pointer, out(status)),
    SEEN(Testall, test_all, integer, inout(request, 0), pointer, out(status, 0)),
    SEEN(Testany, test_any, integer, inout(request, 0), out(position), pointer, out(status)),
    SEEN(Testsome, test_some, integer, inout(request, 0), out(number), out(position, 0, 2), out(status, 0, 2)),

    COLLECTIVE(Barrier, barrier, comm),
    COLLECTIVE(Bcast, bcast, DATA, integer, comm),
    COLLECTIVE(Gather, gather, DATA, DATA, integer, comm),
    COLLECTIVE(Gatherv, gatherv, DATA, buffer, pointer, pointer, type, integer, comm),
    COLLECTIVE(Scatter, scatter, DATA, DATA, integer, comm),
    COLLECTIVE(Scatterv, scatterv, buffer, pointer, pointer, type, DATA, integer, comm),
    COLLECTIVE(Allgather, allgather, DATA, DATA, comm),
    COLLECTIVE(Allgatherv, allgatherv, DATA, buffer, pointer, pointer, type, comm),
    COLLECTIVE(Alltoall, alltoall, DATA, DATA, comm),
    COLLECTIVE(Alltoallv, alltoallv, buffer, pointer, pointer, type, buffer, pointer, pointer, type, comm),
    COLLECTIVE(Alltoallw, alltoallw, buffer, pointer, pointer, in(type, each_rank), buffer, pointer, pointer,
               in(type, each_rank), comm),
    COLLECTIVE(Reduce, reduce, buffer, DATA, op, integer, comm),
    COLLECTIVE(Allreduce, allreduce, buffer, DATA, op, comm),
    COLLECTIVE(Reduce_scatter, reduce_scatter, buffer, buffer, pointer, type, op, comm),
    COLLECTIVE(Reduce_scatter_block, reduce_scatter_block, buffer, DATA, op, comm),
    COLLECTIVE(Scan, scan, buffer, DATA, op, comm),
    COLLECTIVE(Exscan, exscan, buffer, DATA, op, comm),
    LOCAL(Reduce_local, reduce_locally, buffer, DATA, op),
    LOCAL(Op_create, create_op, pointer, integer, out(op)),
    LOCAL(Op_commutative, op_commutes, op, pointer),
    LOCAL(Op_free, free_op, inout(op)),

    SMPIS(Comm_rank, comm, pointer),
    SMPIS(Comm_size, comm, pointer),
    SMPIS(Comm_compare, comm, comm, out(comparison)),
    SMPIS(Comm_test_inter, comm, pointer),
    SMPIS(Comm_group, comm, out(group)),
    SMPIS(Comm_set_name, comm, in(text)),
    SMPIS(Comm_get_name, comm, out(text), pointer),
    LOCAL(Comm_get_parent, parent_comm, out(comm)),
    SEEN(Comm_dup, duplicate, comm, out(comm)),
    SEEN(Comm_create, create_comm, comm, group, out(comm)),
    SEEN(Comm_create_group, create_for_group, comm, group, integer, out(comm)),
    SEEN(Comm_split, split, comm, number, integer, out(comm)),
    SEEN(Comm_split_type, split_by_node, comm, split_type, integer, info, out(comm)),
    LOCAL(Comm_free, free_comm, inout(comm)),
    LOCAL(Comm_create_keyval, create_key, c_pointer, c_pointer, pointer, pointer),
    LOCAL(Comm_free_keyval, free_key, inout(key)),
    LOCAL(Comm_set_attr, set_attribute, comm, key, c_pointer),
    LOCAL(Comm_get_attr, get_attribute, comm, key, pointer, pointer),
    LOCAL(Comm_delete_attr, delete_attribute, comm, key),
    LOCAL(Attr_get, get_attribute, comm, key, c_pointer, pointer),

    SMPIS(Group_size, group, pointer),
    SMPIS(Group_rank, group, out(rank)),
    SMPIS(Group_translate_ranks, group, integer, in(rank, 1), group, out(rank, 1)),
    SMPIS(Group_compare, group, group, out(comparison)),
    SMPIS(Group_incl, group, integer, pointer, out(group)),
    SMPIS(Group_excl, group, integer, pointer, out(group)),
    SMPIS(Group_range_incl, group, integer, pointer, out(group)),
    SMPIS(Group_range_excl, group, integer, pointer, out(group)),
    SMPIS(Group_union, group, group, out(group)),
    SMPIS(Group_intersection, group, group, out(group)),
    SMPIS(Group_difference, group, group, out(group)),
    SMPIS(Group_free, inout(group)),

    LOCAL(Dims_create, choose_dimensions, integer, integer, pointer),
    SEEN(Cart_create, create_grid, comm, integer, pointer, pointer, integer, out(comm)),
    SEEN(Cart_sub, split_grid, comm, pointer, out(comm)),
    LOCAL(Cart_get, describe_grid, comm, integer, pointer, pointer, pointer),
    LOCAL(Cartdim_get, count_dimensions, comm, pointer),
    LOCAL(Cart_rank, rank_at, comm, pointer, pointer),
    LOCAL(Cart_coords, coordinates_of, comm, integer, integer, pointer),
    LOCAL(Cart_shift, neighbours, comm, integer, integer, out(rank), out(rank)),
    LOCAL(Topo_test, topology_of, comm, out(topology)),

    LOCAL(Type_contiguous, make_contiguous, integer, type, out(type)),
    LOCAL(Type_vector, make_vector, integer, integer, integer, type, out(type)),
    LOCAL(Type_create_hvector, make_hvector, integer, integer, address, type, out(type)),
    LOCAL(Type_indexed, make_indexed, integer, pointer, pointer, type, out(type)),
    LOCAL(Type_create_hindexed, make_hindexed, integer, pointer, pointer, type, out(type)),
    LOCAL(Type_create_indexed_block, make_blocks, integer, integer, pointer, type, out(type)),
    LOCAL(Type_create_hindexed_block, make_hblocks, integer, integer, pointer, type, out(type)),
    LOCAL(Type_create_struct, make_struct, integer, pointer, pointer, in(type, 0), out(type)),
    LOCAL(Type_create_subarray, make_subarray, integer, pointer, pointer, pointer, order, type, out(type)),
    LOCAL(Type_create_resized, make_resized, type, address, address, out(type)),
    LOCAL(Type_dup, duplicate_type, type, out(type)),
    LOCAL(Type_match_size, match_size, type_class, integer, out(type)),
    LOCAL(Type_commit, commit_type, inout(type)),
    LOCAL(Type_free, free_type, inout(type)),
    LOCAL(Type_size, type_size, type, out(number)),
    LOCAL(Type_size_x, large_type_size, type, pointer),
    LOCAL(Type_get_extent, type_extent, type, pointer, pointer),
    LOCAL(Type_get_true_extent, true_extent, type, pointer, pointer),
    SMPIS(Get_address, pointer, pointer),
    line<PMPI_Aint_add, address, address>("Aint_add", true, Type::pointer),
    line<PMPI_Aint_diff, address, address>("Aint_diff", true, Type::pointer),
    LOCAL(Pack, pack, DATA, pointer, integer, pointer, comm),
    LOCAL(Unpack, unpack, pointer, integer, pointer, DATA, comm),
    LOCAL(Pack_size, pack_size, integer, type, comm, pointer),

    CONVERSIONS(Comm, comm),
    CONVERSIONS(Type, type),
    CONVERSIONS(Op, op),
    CONVERSIONS(Group, group),
    CONVERSIONS(Info, info),
    CONVERSIONS(Request, request),
};

}  // namespace

std::span<const Function> functions() { return table; }

const Function* find_function(std::string_view name, Dialect dialect) {
  const auto* const found = std::ranges::find_if(table, [&](const Function& each) {
    if (dialect != Dialect::fortran) return each.name == name;
    return each.name.size() == name.size() && boost::iequals(each.name, name) &&
           !std::ranges::contains(each.arguments, Type::c_pointer, &Argument::type);
  });
  return found == table.end() ? nullptr : found;
}

}  // namespace joulecast::bridge
