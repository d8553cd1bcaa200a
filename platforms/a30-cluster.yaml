# The cluster in "On the energy efficiency of sparse matrix computations on multi-GPU clusters", which gives its layout.
# No value here was measured on it: the hosts are close to icelake's,
# and the GPUs have round figures that suit an A30.
format: 1
description: 16 nodes of 2 x 32 cores and 4 NVIDIA A30 on HDR InfiniBand; all assumed

nodes: 16
node: {sockets: 2, memory: 256 GiB, supply_factor: 1.1, rest_power: 80 W}
socket: {cores: 32, tdp: 205 W, rapl_window: 1 s}
clock: {min: 800 MHz, base: 2 GHz, max: 3.2 GHz, power_exponent: 1.5, bandwidth_exponent: 0.3, shared_by: 1}
memory: {socket_bandwidth: 150 GB/s, core_bandwidth: 19.5 GB/s, core_cache: 1280 KiB, shared_cache: 48 MiB, miss_exponent: 2}
dense: {rate: 50 Gflop/s, single_speedup: 2, turbo: 2 GHz, energy_per_flop: 30 pJ/flop}
streaming: {rate: 7 Gflop/s, single_speedup: 2, turbo: 2 GHz, energy_per_flop: 80 pJ/flop}
power: {idle: 75 W, awake: 85 W, core: 2.5 W, package_per_byte: 20 pJ/B, dram_idle: 8 W, dram_per_byte: 110 pJ/B}
within_socket: {latency: 0.3 us, bandwidth: 10 GB/s}
between_sockets: {latency: 0.6 us, bandwidth: 6 GB/s}
network: {latency: 1.3 us, bandwidth: 24 GB/s, bulk_latency: 4 us, bulk_size: 16 kB, nodes_per_switch: 40, oversubscription: 1}
message_overhead: 0.5 us
noise: {share: 0.005, growth: 0.5}
gpu:
  per_node: 4
  memory: 24 GiB
  bandwidth: 820 GB/s
  rate: 5.2 Tflop/s
  single_speedup: 2
  sparse_traffic: 1.15
  setup_passes: 60
  launch_latency: 4 us
  link_latency: 10 us
  link_bandwidth: 24 GB/s
  idle: 30 W
  awake: 50 W
  energy_per_flop: 18 pJ/flop
  energy_per_byte: 110 pJ/B
  tdp: 165 W
