#include "sim/model/parameters.hpp"

#include <algorithm>
#include <array>
#include <type_traits>
#include <utility>

namespace joulecast {
namespace {

constexpr Dimension dimension_of(int /*unused*/) { return Dimension::count; }
constexpr Dimension dimension_of(double /*unused*/) { return Dimension::ratio; }
constexpr Dimension dimension_of(Seconds /*unused*/) { return Dimension::time; }
constexpr Dimension dimension_of(Hertz /*unused*/) { return Dimension::frequency; }
constexpr Dimension dimension_of(Watts /*unused*/) { return Dimension::power; }
constexpr Dimension dimension_of(Joules /*unused*/) { return Dimension::energy; }
constexpr Dimension dimension_of(Bytes /*unused*/) { return Dimension::size; }
constexpr Dimension dimension_of(BytesPerSecond /*unused*/) { return Dimension::bandwidth; }
constexpr Dimension dimension_of(FlopsPerSecond /*unused*/) { return Dimension::flop_rate; }
constexpr Dimension dimension_of(JoulesPerByte /*unused*/) { return Dimension::energy_per_byte; }
constexpr Dimension dimension_of(JoulesPerFlop /*unused*/) { return Dimension::energy_per_flop; }

template <class Field>
Parameter declare(const char* key, Field field, Evidence evidence, double min, double max, std::string_view help) {
  using Value = std::remove_reference_t<std::invoke_result_t<Field, Platform&>>;
  const auto get = [field](const Platform& platform) -> double {
    if constexpr (std::is_arithmetic_v<Value>) {
      return field(platform);
    } else {
      return field(platform).value;
    }
  };
  const auto set = [field](Platform& platform, double si) { field(platform) = static_cast<Value>(si); };
  return {key, help, dimension_of(Value{}), min, max, evidence, get, set};
}

Parameter or_else(const Fallback& fallback, Parameter parameter) {
  parameter.fallback = fallback;
  return parameter;
}

Parameter or_else(double value, const char* source, const Parameter& parameter) {
  return or_else({[value](const Platform& /*platform*/) { return value; }, source}, parameter);
}

Parameter or_else(double value_of_taurus, const Parameter& parameter) {
  return or_else(value_of_taurus, "as on Taurus", parameter);
}

double one_flop_a_cycle(const Platform& platform) {
  return std::min(platform.clock.base.value, platform.streaming.rate.value);
}

double streaming_flop_energy(const Platform& platform) { return platform.streaming.energy_per_flop.value; }

}  // namespace

// A parameter's key is its field's path in Platform.
#define FITTED(field, evidence, ...) \
  declare(#field, [](auto& platform) -> auto& { return platform.field; }, Evidence::evidence, __VA_ARGS__)
#define PARAMETER(field, ...) FITTED(field, none, __VA_ARGS__)

// The ranges are far wider than any real machine. They catch a wrong prefix, and keep every equation finite.
const std::vector<Parameter>& parameters() {
  static const std::vector<Parameter> all = {
      PARAMETER(nodes, 1, 1e6, "nodes in the cluster"),
      PARAMETER(node.sockets, 1, 16, "sockets in a node"),
      PARAMETER(node.memory, 1e6, 1e15, "memory of a node"),
      FITTED(node.supply_factor, energy, 1, 3, "watts at the plug for each watt of package and DRAM"),
      FITTED(node.rest_power, energy, 0, 1e4, "the rest of a node at the plug: board, fans, network card"),
      PARAMETER(socket.cores, 1, 1024, "cores in a socket"),
      PARAMETER(socket.tdp, 1, 1e4, "the cap on package power when none is given, or a higher one"),
      PARAMETER(socket.rapl_window, 1e-3, 1e3, "the time over which a cap bounds mean power"),
      PARAMETER(clock.min, 1e7, 1e11, "lowest clock; below it a socket idles part of the time"),
      PARAMETER(clock.base, 1e7, 1e11, "the clock at which rates and power are given"),
      PARAMETER(clock.max, 1e7, 1e11, "highest clock that can be requested"),
      FITTED(clock.power_exponent, throttles, 0, 4,
             "core power and energy per flop scale as (clock / base) to this power"),
      FITTED(clock.bandwidth_exponent, throttles, 0, 1,
             "below the base clock, bandwidth scales likewise with this power"),
      or_else(1024,
              PARAMETER(clock.shared_by, 1, 1024, "ranks of a socket that get the low clock only if all ask for it")),
      or_else(100 * 1e-6, PARAMETER(clock.switch_time, 0, 1, "how long a rank stalls when it asks for another clock")),
      or_else(100 * 1e-6, PARAMETER(clock.switch_energy, 0, 10, "what that takes beyond polling meanwhile")),
      FITTED(memory.socket_bandwidth, run_time, 1e7, 1e14,
             "DRAM bandwidth that a socket's cores share, read plus write"),
      FITTED(memory.core_bandwidth, run_time, 1e7, 1e14, "the most that one core can draw"),
      PARAMETER(memory.core_cache, 0, 1e10, "cache of one core that the shared cache does not duplicate"),
      FITTED(memory.shared_cache, run_time, 0, 1e12, "last-level cache of a socket"),
      FITTED(memory.miss_exponent, run_time, 0.25, 16, "how sharply traffic reaches DRAM as the caches overflow"),
      FITTED(dense.rate, run_time, 1e6, 1e15, "one core's rate in matrix-matrix work, double precision, base clock"),
      FITTED(dense.single_speedup, run_time, 1, 4, "single-precision flops for the time and energy of one double"),
      FITTED(dense.turbo, set_clocks, 1e7, 1e11, "all-core turbo limit of a kernel that mostly does such work"),
      FITTED(dense.energy_per_flop, energy, 0, 1e-6, "package energy of one such flop"),
      FITTED(streaming.rate, run_time, 1e6, 1e15,
             "one core's rate in vector work in cache, double precision, base clock"),
      FITTED(streaming.single_speedup, run_time, 1, 4, "single-precision flops for the time and energy of one double"),
      FITTED(streaming.turbo, set_clocks, 1e7, 1e11, "all-core turbo limit of a kernel that mostly does such work"),
      FITTED(streaming.energy_per_flop, energy, 0, 1e-6, "package energy of one such flop"),
      or_else({one_flop_a_cycle, "one flop a cycle, or the streaming rate if that is lower"},
              FITTED(sparse.rate, run_time, 1e6, 1e15, "one core's rate in sparse products in cache, base clock")),
      or_else({streaming_flop_energy, "as in streaming"},
              FITTED(sparse.energy_per_flop, energy, 0, 1e-6, "package energy of one such flop")),
      or_else(1, "the least that a product must move",
              FITTED(sparse.traffic, run_time, 0.25, 16, "the bandwidth that a sparse product takes, over its bytes")),
      or_else(60, "about what an AMD EPYC takes",
              FITTED(sparse.setup_passes, run_time, 1, 1e4, "building a level of multigrid, in such products")),
      or_else(1, "as in the kernels",
              FITTED(programs.blas_speedup, run_time, 0.05, 20, "the rate of a bare call to DGEMM, over dense.rate")),
      or_else(1, "as in the kernels",
              FITTED(programs.plain_speedup, run_time, 0.05, 20, "the rate of the plain loop, over sparse.rate")),
      FITTED(power.idle, energy, 0, 1e4, "package power of a socket without ranks"),
      FITTED(power.awake, energy, 0, 1e4, "package power of a socket with ranks, before they are counted"),
      FITTED(power.core, energy, 0, 1e3, "power of one rank's core, working or polling, at the base clock"),
      FITTED(power.package_per_byte, energy, 0, 1e-6, "package energy of a byte to or from DRAM"),
      FITTED(power.dram_idle, energy, 0, 1e4, "power of a socket's DRAM without traffic"),
      FITTED(power.dram_per_byte, energy, 0, 1e-6, "DRAM energy of a byte"),
      FITTED(within_socket.latency, ping_pong, 1e-8, 1, "one-way time of an empty message within a socket"),
      FITTED(within_socket.bandwidth, ping_pong, 1e5, 1e14, "bandwidth between two ranks of a socket"),
      FITTED(between_sockets.latency, ping_pong, 1e-8, 1, "one-way time of an empty message between sockets"),
      FITTED(between_sockets.bandwidth, ping_pong, 1e5, 1e14, "bandwidth between two ranks on different sockets"),
      FITTED(network.latency, ping_pong, 1e-8, 1, "one-way time of an empty message between nodes"),
      FITTED(network.bandwidth, ping_pong, 1e5, 1e14, "bandwidth of a node's link, each way, shared by its ranks"),
      FITTED(network.bulk_latency, ping_pong, 1e-8, 1, "the latency that large messages tend to"),
      FITTED(network.bulk_size, ping_pong, 1, 1e9, "the message size whose latency is halfway to that"),
      PARAMETER(network.nodes_per_switch, 2, 1e6, "nodes on one leaf switch"),
      PARAMETER(network.oversubscription, 1, 1e3, "a leaf switch's bandwidth to its nodes over its bandwidth upward"),
      FITTED(message_overhead, run_time, 0, 1, "what a message in a solver takes beyond the same in a ping-pong"),
      FITTED(noise.share, full_nodes, 0, 0.1, "the share by which one node without a spare core slows a job"),
      PARAMETER(noise.growth, 0, 1, "that share grows as the number of such nodes to this power"),
      // The fallbacks are what the Batsim authors measured on Grid'5000's Taurus.
      or_else(9.75, PARAMETER(shutdown.off_power, 0, 1e4, "a node that is shut down, at the plug")),
      or_else(6.1, PARAMETER(shutdown.halt_time, 0, 1e5, "the time to shut a node down")),
      or_else(1.063, PARAMETER(shutdown.halt_load, 0, 10, "its power meanwhile, over its idle power")),
      or_else(151.52, PARAMETER(shutdown.boot_time, 0, 1e5, "the time from power-on until a node takes a job")),
      or_else(1.318, PARAMETER(shutdown.boot_load, 0, 10, "its power meanwhile, over its idle power")),

      // These come last, so that a platform without GPUs can leave them off.
      PARAMETER(gpu.per_node, 0, 64, "GPUs in a node"),
      PARAMETER(gpu.memory, 1e6, 1e15, "memory of a GPU"),
      FITTED(gpu.bandwidth, run_time, 1e7, 1e15, "bandwidth of that memory, read plus write"),
      FITTED(gpu.rate, run_time, 1e6, 1e18, "a GPU's rate in matrix-matrix work, double precision"),
      PARAMETER(gpu.single_speedup, 1, 128, "single-precision flops for the time and energy of one double"),
      FITTED(gpu.sparse_traffic, run_time, 0.25, 16, "the bandwidth that a sparse product takes, over its bytes"),
      PARAMETER(gpu.setup_passes, 1, 1e4, "building a level of multigrid, in sparse products"),
      FITTED(gpu.launch_latency, run_time, 0, 1, "what each call takes beyond its work"),
      FITTED(gpu.link_latency, run_time, 0, 1, "the time of an empty copy to or from the host"),
      FITTED(gpu.link_bandwidth, run_time, 1e5, 1e14, "bandwidth of a GPU's link to the host"),
      FITTED(gpu.idle, energy, 0, 1e4, "power of a GPU that no rank drives"),
      FITTED(gpu.awake, energy, 0, 1e4, "power of one that a rank drives, before its work is counted"),
      FITTED(gpu.energy_per_flop, energy, 0, 1e-6, "energy of one flop"),
      FITTED(gpu.energy_per_byte, energy, 0, 1e-6, "energy of a byte to or from its memory"),
      PARAMETER(gpu.tdp, 1, 1e4, "the cap on a GPU's power when none is given, or a higher one"),
  };
  return all;
}

std::span<const Parameter> parameters_of(const Platform& platform) {
  const std::vector<Parameter>& all = parameters();
  return {all.begin(), platform.gpu.per_node > 0 ? all.end() : std::ranges::find_if(all, &Parameter::is_of_gpu)};
}

const Parameter& parameter_named(std::string_view key) {
  return *std::ranges::find(parameters(), key, &Parameter::key);
}

std::span<const Contradiction> orderings() {
  static const std::array<Contradiction, 12> all = {{
      {"clock.base", "clock.min"},
      {"clock.max", "clock.base"},
      {"dense.turbo", "clock.min"},
      {"streaming.turbo", "clock.min"},
      {"clock.max", "dense.turbo"},
      {"clock.max", "streaming.turbo"},
      {"power.awake", "power.idle"},
      {"socket.tdp", "power.awake"},
      {"network.bulk_latency", "network.latency"},
      {"memory.socket_bandwidth", "memory.core_bandwidth"},
      {"gpu.awake", "gpu.idle"},
      {"gpu.tdp", "gpu.awake"},
  }};
  return all;
}

std::optional<Contradiction> find_contradiction(const Platform& platform) {
  for (const auto& ordering : orderings()) {
    if (parameter_named(ordering.key).get(platform) < parameter_named(ordering.lower_key).get(platform))
      return ordering;
  }
  return std::nullopt;
}

int count_values(const Platform& platform, Standing standing) {
  return static_cast<int>(std::ranges::count_if(
      platform.provenance, [standing](const auto& entry) { return entry.second.standing == standing; }));
}

}  // namespace joulecast
