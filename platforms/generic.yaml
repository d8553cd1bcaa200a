# Round guesses for a two-socket server. A calibration starts from these, and keeps those that it cannot measure.
format: 1
description: A generic cluster

nodes: 1024
node: {sockets: 2, memory: 256 GiB, supply_factor: 1.1, rest_power: 50 W}
socket: {cores: 24, tdp: 200 W, rapl_window: 1 s}
clock: {min: 1 GHz, base: 2.5 GHz, max: 3.5 GHz, power_exponent: 1.5, bandwidth_exponent: 0.3}
memory: {socket_bandwidth: 100 GB/s, core_bandwidth: 15 GB/s, core_cache: 1 MiB, shared_cache: 32 MiB, miss_exponent: 2}
dense: {rate: 30 Gflop/s, single_speedup: 2, turbo: 2.5 GHz, energy_per_flop: 80 pJ/flop}
streaming: {rate: 6 Gflop/s, single_speedup: 2, turbo: 2.5 GHz, energy_per_flop: 100 pJ/flop}
power: {idle: 40 W, awake: 60 W, core: 2.5 W, package_per_byte: 100 pJ/B, dram_idle: 6 W, dram_per_byte: 100 pJ/B}
within_socket: {latency: 0.3 us, bandwidth: 10 GB/s}
between_sockets: {latency: 0.6 us, bandwidth: 6 GB/s}
network: {latency: 1.5 us, bandwidth: 12 GB/s, bulk_latency: 5 us, bulk_size: 16 kB, nodes_per_switch: 32, oversubscription: 2}
message_overhead: 0.5 us
noise: {share: 0.005, growth: 0.5}
