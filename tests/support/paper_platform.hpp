// A platform of round numbers, on which expected values can be worked out on paper.
#pragma once

#include <string>

#include "sim/io/platform_file.hpp"
#include "tests/support/programs.hpp"

namespace joulecast::testing {

/// Two sockets of 4 cores at 2 GHz, without caches, and with messages that cost next to nothing.
inline const std::string paper_platform_text = R"(nodes: 64
node: {sockets: 2, memory: 64 GiB, supply_factor: 1.5, rest_power: 20 W}
socket: {cores: 4, tdp: 500 W, rapl_window: 1 s}
clock: {min: 1 GHz, base: 2 GHz, max: 4 GHz, power_exponent: 2, bandwidth_exponent: 0.5}
memory: {socket_bandwidth: 20 GB/s, core_bandwidth: 10 GB/s, core_cache: 0 B, shared_cache: 0 B, miss_exponent: 4}
dense: {rate: 10 Gflop/s, single_speedup: 2, turbo: 2 GHz, energy_per_flop: 1 nJ/flop}
streaming: {rate: 5 Gflop/s, single_speedup: 2, turbo: 2 GHz, energy_per_flop: 0.2 nJ/flop}
power: {idle: 30 W, awake: 40 W, core: 5 W, package_per_byte: 0.5 nJ/B, dram_idle: 10 W, dram_per_byte: 1 nJ/B}
within_socket: {latency: 10 ns, bandwidth: 10 TB/s}
between_sockets: {latency: 10 ns, bandwidth: 10 TB/s}
network: {latency: 10 ns, bandwidth: 10 TB/s, bulk_latency: 10 ns, bulk_size: 1 kB, nodes_per_switch: 8, oversubscription: 1}
message_overhead: 0 s
noise: {share: 0, growth: 1}
)";

inline Platform marconi() { return read_platform(find_platform("marconi-a3")); }

struct PaperPlatform : Sandbox {
  PaperPlatform() {
    write("paper.yaml", paper_platform_text);
    platform = read_platform(path("paper.yaml"));
  }

  Platform platform;
};

}  // namespace joulecast::testing
