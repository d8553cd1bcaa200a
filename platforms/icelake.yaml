# Written by joulecast calibrate.
format: 1
description: 2 x 36-core Xeon Platinum 8360Y at 2.4 GHz, with the power of SPEChpc runs by NHR@FAU, fitted to spechpc-runs.csv
nodes: {value: 1024, standing: assumed}
node:
  sockets: {value: 2, standing: published, source: "NHR@FAU, doi:10.5281/zenodo.8338037"}
  memory: {value: 256 GiB, standing: assumed}
  supply_factor: {value: 1.1, standing: assumed}
  rest_power: {value: 50 W, standing: assumed}
socket:
  cores: {value: 36, standing: published, source: "NHR@FAU, doi:10.5281/zenodo.8338037"}
  tdp: {value: 263 W, standing: assumed, source: "raised so that it slows none of the measured runs"}
  rapl_window: {value: 1 s, standing: assumed}
clock:
  min: {value: 1 GHz, standing: assumed}
  base: {value: 2.4 GHz, standing: published, source: "NHR@FAU, doi:10.5281/zenodo.8338037"}
  max: {value: 3.5 GHz, standing: assumed}
  power_exponent: {value: 1.5, standing: assumed}
  bandwidth_exponent: {value: 0.3, standing: assumed}
  shared_by: {value: 1, standing: assumed, source: "each core of this Xeon has its own P-state"}
  switch_time: {value: 100 us, standing: assumed, source: "as on Taurus"}
  switch_energy: {value: 100 uJ, standing: assumed, source: "as on Taurus"}
memory:
  socket_bandwidth: {value: 150 GB/s, standing: assumed, source: "pot3d on 36 ranks in the same data"}
  core_bandwidth: {value: 19.5 GB/s, standing: assumed, source: "pot3d on one rank in the same data"}
  core_cache: {value: 1.31072 MB, standing: assumed}
  shared_cache: {value: 54 MiB, standing: assumed}
  miss_exponent: {value: 2, standing: assumed}
dense:
  rate: {value: 60 Gflop/s, standing: assumed}
  single_speedup: {value: 2, standing: assumed}
  turbo: {value: 2.4 GHz, standing: assumed}
  energy_per_flop: {value: 30 pJ/flop, standing: assumed}
streaming:
  rate: {value: 8 Gflop/s, standing: assumed}
  single_speedup: {value: 2, standing: assumed}
  turbo: {value: 2.4 GHz, standing: assumed}
  energy_per_flop: {value: 82.97 pJ/flop, standing: measured, interval: [75.71 pJ/flop, 90.92 pJ/flop], source: "fitted to spechpc-runs.csv"}
power:
  idle: {value: 90 W, standing: assumed, source: "empty sockets were not measured; on CRESCO6 they draw a little under awake"}
  awake: {value: 100.9 W, standing: measured, interval: [100 W, 101.8 W], source: "fitted to spechpc-runs.csv"}
  core: {value: 3.17 W, standing: measured, interval: [3.116 W, 3.224 W], source: "fitted to spechpc-runs.csv"}
  package_per_byte: {value: 21.05 pJ/B, standing: assumed, source: "agrees with the runs, which do not pin it down"}
  dram_idle: {value: 8.326 W, standing: measured, interval: [8.265 W, 8.387 W], source: "fitted to spechpc-runs.csv"}
  dram_per_byte: {value: 107.9 pJ/B, standing: measured, interval: [106.8 pJ/B, 108.9 pJ/B], source: "fitted to spechpc-runs.csv"}
within_socket:
  latency: {value: 300 ns, standing: assumed}
  bandwidth: {value: 10 GB/s, standing: assumed}
between_sockets:
  latency: {value: 600 ns, standing: assumed}
  bandwidth: {value: 6 GB/s, standing: assumed}
network:
  latency: {value: 1.5 us, standing: assumed}
  bandwidth: {value: 12 GB/s, standing: assumed}
  bulk_latency: {value: 5 us, standing: assumed}
  bulk_size: {value: 16 kB, standing: assumed}
  nodes_per_switch: {value: 32, standing: assumed}
  oversubscription: {value: 2, standing: assumed}
message_overhead: {value: 500 ns, standing: assumed}
noise:
  share: {value: 0.005, standing: assumed}
  growth: {value: 0.5, standing: assumed}
