// The MPI that the bridge provides. To add a function that SMPI has, add its line.
#include <algorithm>
#include <array>
#include <boost/algorithm/string/predicate.hpp>
#include <utility>

#include "sim/engine/bridge/callbacks.hpp"
#include "sim/engine/bridge/requests.hpp"
#include "sim/engine/bridge/supplements.hpp"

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

template <class Result, class... Parameters>
Word invoke(Result (*function)(Parameters...), const Word* words) {
  return [&]<std::size_t... i>(std::index_sequence<i...>) {
    return word_of(function(as<Parameters>(words[i])...));
  }(std::index_sequence_for<Parameters...>());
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
  return {name, is_local, all, [](const Word* words) { return invoke(implementation, words); }, result};
}

// Other ranks can tell when the first kind is called. A function is SMPI's own unless another is named.
#define SEEN_AS(name, implementation, ...) line<implementation __VA_OPT__(, ) __VA_ARGS__>(#name, false)
#define LOCAL_AS(name, implementation, ...) line<implementation __VA_OPT__(, ) __VA_ARGS__>(#name, true)
#define SEEN(name, ...) SEEN_AS(name, PMPI_##name, __VA_ARGS__)
#define LOCAL(name, ...) LOCAL_AS(name, PMPI_##name, __VA_ARGS__)

#define DATA buffer, integer, type
#define MESSAGE DATA, rank, tag, comm
/// With its non-blocking and its persistent form.
#define POINT_TO_POINT(name, lower, ...)                                                                              \
  SEEN(name, MESSAGE __VA_OPT__(, ) __VA_ARGS__), SEEN_AS(I##lower, (message<PMPI_I##lower>), MESSAGE, out(request)), \
      LOCAL_AS(name##_init, (message<PMPI_I##lower, true>), MESSAGE, out(request))
/// With its non-blocking form.
#define COLLECTIVE(name, lower, ...) \
  SEEN(name, __VA_ARGS__), SEEN_AS(I##lower, Collective<PMPI_I##lower>::start, __VA_ARGS__, out(request))
#define CONVERSIONS(name, handle)                                           \
  line<to_fortran<handle.type>, handle>(#name "_c2f", true, Type::pointer), \
      line<from_fortran<handle.type>, integer>(#name "_f2c", true, handle.type)

const std::array table = {
    SEEN_AS(Init, initialise, c_only, c_only),
    SEEN_AS(Init_thread, initialise_threads, c_only, c_only, integer, pointer),
    SEEN_AS(Finalize, finalise),
    SEEN_AS(Abort, abort_job, comm, integer),
    LOCAL_AS(Initialized, is_initialised, pointer),
    LOCAL(Finalized, pointer),
    LOCAL_AS(Query_thread, query_threads, pointer),
    LOCAL_AS(Is_thread_main, is_main_thread, pointer),
    LOCAL(Get_version, pointer, pointer),
    LOCAL(Get_library_version, out(text), pointer),
    LOCAL_AS(Get_processor_name, processor_name, out(text), pointer),
    line<control_profiling>("Pcontrol", true, Type::pointer),
    LOCAL(Alloc_mem, address, info, pointer),
    LOCAL(Free_mem, pointer),
    LOCAL_AS(Error_class, class_of_error, error, out(error)),
    LOCAL(Error_string, error, out(text), pointer),
    LOCAL_AS(Comm_set_errhandler, set_handler, comm, handler),
    LOCAL_AS(Comm_get_errhandler, get_handler, comm, out(handler)),
    LOCAL_AS(Errhandler_free, free_handler, inout(handler)),
    LOCAL(Info_create, out(info)),
    LOCAL(Info_set, info, in(text), in(text)),
    LOCAL(Info_dup, info, out(info)),
    LOCAL(Info_free, inout(info)),

    POINT_TO_POINT(Send, send),
    POINT_TO_POINT(Ssend, ssend),
    POINT_TO_POINT(Rsend, rsend),
    POINT_TO_POINT(Bsend, bsend),
    POINT_TO_POINT(Recv, recv, out(status)),
    SEEN_AS(Sendrecv, send_and_receive, DATA, rank, tag, MESSAGE, out(status)),
    SEEN_AS(Sendrecv_replace, send_and_replace, DATA, rank, tag, rank, tag, comm, out(status)),
    SEEN_AS(Probe, probe, rank, tag, comm, out(status)),
    SEEN_AS(Iprobe, iprobe, rank, tag, comm, pointer, out(status)),
    LOCAL(Buffer_attach, pointer, integer),
    LOCAL_AS(Buffer_detach, detach_buffer, pointer, pointer),
    LOCAL(Get_count, in(status), type, out(number)),
    LOCAL(Test_cancelled, in(status), pointer),

    SEEN_AS(Start, start, in(request)),
    SEEN_AS(Startall, start_all, integer, in(request, 0)),
    SEEN_AS(Cancel, cancel, in(request)),
    SEEN_AS(Request_free, free_request, inout(request)),
    SEEN_AS(Request_get_status, get_status, request, pointer, out(status)),
    SEEN_AS(Wait, wait, inout(request), out(status)),
    SEEN_AS(Waitall, wait_all, integer, inout(request, 0), out(status, 0)),
    SEEN_AS(Waitany, wait_any, integer, inout(request, 0), out(position), out(status)),
    SEEN_AS(Waitsome, wait_some, integer, inout(request, 0), out(number), out(position, 0, 2), out(status, 0, 2)),
    SEEN_AS(Test, test, inout(request), pointer, out(status)),
    SEEN_AS(Testall, test_all, integer, inout(request, 0), pointer, out(status, 0)),
    SEEN_AS(Testany, test_any, integer, inout(request, 0), out(position), pointer, out(status)),
    SEEN_AS(Testsome, test_some, integer, inout(request, 0), out(number), out(position, 0, 2), out(status, 0, 2)),

    COLLECTIVE(Barrier, barrier, comm),
    COLLECTIVE(Bcast, bcast, DATA, rank, comm),
    COLLECTIVE(Gather, gather, DATA, DATA, rank, comm),
    COLLECTIVE(Gatherv, gatherv, DATA, buffer, pointer, pointer, type, rank, comm),
    COLLECTIVE(Scatter, scatter, DATA, DATA, rank, comm),
    COLLECTIVE(Scatterv, scatterv, buffer, pointer, pointer, type, DATA, rank, comm),
    COLLECTIVE(Allgather, allgather, DATA, DATA, comm),
    COLLECTIVE(Allgatherv, allgatherv, DATA, buffer, pointer, pointer, type, comm),
    COLLECTIVE(Alltoall, alltoall, DATA, DATA, comm),
    COLLECTIVE(Alltoallv, alltoallv, buffer, pointer, pointer, type, buffer, pointer, pointer, type, comm),
    COLLECTIVE(Alltoallw, alltoallw, buffer, pointer, pointer, in(type, each_rank), buffer, pointer, pointer,
               in(type, each_rank), comm),
    COLLECTIVE(Reduce, reduce, buffer, DATA, op, rank, comm),
    COLLECTIVE(Allreduce, allreduce, buffer, DATA, op, comm),
    COLLECTIVE(Reduce_scatter, reduce_scatter, buffer, buffer, pointer, type, op, comm),
    COLLECTIVE(Reduce_scatter_block, reduce_scatter_block, buffer, DATA, op, comm),
    COLLECTIVE(Scan, scan, buffer, DATA, op, comm),
    COLLECTIVE(Exscan, exscan, buffer, DATA, op, comm),
    LOCAL(Reduce_local, buffer, DATA, op),
    LOCAL_AS(Op_create, create_op, pointer, integer, out(op)),
    LOCAL(Op_commutative, op, pointer),
    LOCAL(Op_free, inout(op)),

    LOCAL(Comm_rank, comm, pointer),
    LOCAL(Comm_size, comm, pointer),
    LOCAL(Comm_compare, comm, comm, out(comparison)),
    LOCAL(Comm_test_inter, comm, pointer),
    LOCAL(Comm_group, comm, out(group)),
    LOCAL(Comm_set_name, comm, in(text)),
    LOCAL(Comm_get_name, comm, out(text), pointer),
    LOCAL_AS(Comm_get_parent, parent_comm, out(comm)),
    SEEN_AS(Comm_dup, duplicate, comm, out(comm)),
    SEEN(Comm_create, comm, group, out(comm)),
    SEEN_AS(Comm_create_group, create_for_group, comm, group, integer, out(comm)),
    SEEN_AS(Comm_split, split, comm, number, integer, out(comm)),
    SEEN_AS(Comm_split_type, split_by_node, comm, split_type, integer, info, out(comm)),
    LOCAL_AS(Comm_free, free_comm, inout(comm)),
    LOCAL_AS(Comm_create_keyval, create_key, c_pointer, c_pointer, pointer, pointer),
    LOCAL_AS(Comm_free_keyval, free_key, inout(key)),
    LOCAL_AS(Comm_set_attr, set_attribute, comm, key, c_pointer),
    LOCAL_AS(Comm_get_attr, get_attribute, comm, key, pointer, pointer),
    LOCAL_AS(Comm_delete_attr, delete_attribute, comm, key),
    LOCAL_AS(Attr_get, get_attribute, comm, key, c_pointer, pointer),

    LOCAL(Group_size, group, pointer),
    LOCAL(Group_rank, group, out(rank)),
    LOCAL(Group_translate_ranks, group, integer, in(rank, 1), group, out(rank, 1)),
    LOCAL(Group_compare, group, group, out(comparison)),
    LOCAL(Group_incl, group, integer, pointer, out(group)),
    LOCAL(Group_excl, group, integer, pointer, out(group)),
    LOCAL(Group_range_incl, group, integer, pointer, out(group)),
    LOCAL(Group_range_excl, group, integer, pointer, out(group)),
    LOCAL(Group_union, group, group, out(group)),
    LOCAL(Group_intersection, group, group, out(group)),
    LOCAL(Group_difference, group, group, out(group)),
    LOCAL(Group_free, inout(group)),

    LOCAL(Dims_create, integer, integer, pointer),
    SEEN(Cart_create, comm, integer, pointer, pointer, integer, out(comm)),
    SEEN(Cart_sub, comm, pointer, out(comm)),
    LOCAL(Cart_get, comm, integer, pointer, pointer, pointer),
    LOCAL(Cartdim_get, comm, pointer),
    LOCAL(Cart_rank, comm, pointer, pointer),
    LOCAL(Cart_coords, comm, integer, integer, pointer),
    LOCAL(Cart_shift, comm, integer, integer, out(rank), out(rank)),
    LOCAL_AS(Topo_test, topology_of, comm, out(topology)),

    LOCAL(Type_contiguous, integer, type, out(type)),
    LOCAL(Type_vector, integer, integer, integer, type, out(type)),
    LOCAL(Type_create_hvector, integer, integer, address, type, out(type)),
    LOCAL(Type_indexed, integer, pointer, pointer, type, out(type)),
    LOCAL(Type_create_hindexed, integer, pointer, pointer, type, out(type)),
    LOCAL(Type_create_indexed_block, integer, integer, pointer, type, out(type)),
    LOCAL(Type_create_hindexed_block, integer, integer, pointer, type, out(type)),
    LOCAL(Type_create_struct, integer, pointer, pointer, in(type, 0), out(type)),
    LOCAL(Type_create_subarray, integer, pointer, pointer, pointer, order, type, out(type)),
    LOCAL(Type_create_resized, type, address, address, out(type)),
    LOCAL(Type_dup, type, out(type)),
    LOCAL_AS(Type_match_size, match_size, type_class, integer, out(type)),
    LOCAL(Type_commit, inout(type)),
    LOCAL(Type_free, inout(type)),
    LOCAL(Type_size, type, pointer),
    LOCAL(Type_size_x, type, pointer),
    LOCAL(Type_get_extent, type, pointer, pointer),
    LOCAL(Type_get_true_extent, type, pointer, pointer),
    LOCAL(Type_set_name, type, in(text)),
    LOCAL(Type_get_name, type, out(text), pointer),
    LOCAL(Get_address, pointer, pointer),
    line<PMPI_Aint_add, address, address>("Aint_add", true, Type::pointer),
    line<PMPI_Aint_diff, address, address>("Aint_diff", true, Type::pointer),
    LOCAL(Pack, DATA, pointer, integer, pointer, comm),
    LOCAL(Unpack, pointer, integer, pointer, DATA, comm),
    LOCAL(Pack_size, integer, type, comm, pointer),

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
