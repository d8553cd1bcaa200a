# Written by joulecast calibrate.
format: 1
description: Grid'5000 Taurus; 2 x 6-core Xeon E5-2630, 10 Gbit/s Ethernet, fitted to taurus-runs.csv
nodes: {value: 16, standing: assumed}
node:
  sockets: {value: 2, standing: assumed}
  memory: {value: 32 GiB, standing: assumed}
  supply_factor: {value: 1.094, standing: assumed, source: "agrees with the runs, which cannot separate it from power.core"}
  rest_power: {value: 54.16 W, standing: assumed, source: "agrees with the runs, which cannot separate it from power.idle, power.awake"}
socket:
  cores: {value: 6, standing: assumed}
  tdp: {value: 95 W, standing: assumed}
  rapl_window: {value: 1 s, standing: assumed}
clock:
  min: {value: 1.2 GHz, standing: published, source: "the P-states of the Batsim authors' runs"}
  base: {value: 2.3 GHz, standing: published, source: "the P-states of the Batsim authors' runs"}
  max: {value: 2.8 GHz, standing: assumed}
  power_exponent: {value: 1.599, standing: assumed, source: "agrees with the runs, which cannot separate it from power.core"}
  bandwidth_exponent: {value: 0.3, standing: assumed}
  shared_by: {value: 1024, standing: assumed, source: "all cores of a Sandy Bridge socket share one voltage and clock"}
  switch_time: {value: 100 us, standing: assumed, source: "Tan and others (HP-DAEMON) give 38 to 100 us for AMD processors"}
  switch_energy: {value: 100 uJ, standing: assumed}
memory:
  socket_bandwidth: {value: 32 GB/s, standing: assumed}
  core_bandwidth: {value: 10 GB/s, standing: assumed}
  core_cache: {value: 0 GB, standing: assumed}
  shared_cache: {value: 15 MiB, standing: assumed}
  miss_exponent: {value: 2, standing: assumed}
dense:
  rate: {value: 16.5 Gflop/s, standing: assumed, source: "90 % of 8 flops a cycle"}
  single_speedup: {value: 2, standing: assumed}
  turbo: {value: 2.6 GHz, standing: assumed}
  energy_per_flop: {value: 150 pJ/flop, standing: assumed, source: "keeps DGEMM on all cores a little under the TDP"}
streaming:
  rate: {value: 4 Gflop/s, standing: assumed}
  single_speedup: {value: 2, standing: assumed}
  turbo: {value: 2.636 GHz, standing: measured, interval: [2.466 GHz, 2.818 GHz], source: "fitted to taurus-runs.csv"}
  energy_per_flop: {value: 150 pJ/flop, standing: assumed}
power:
  idle: {value: 14.67 W, standing: assumed, source: "agrees with the runs, which cannot separate it from node.rest_power, power.awake"}
  awake: {value: 20.35 W, standing: assumed, source: "agrees with the runs, which cannot separate it from node.rest_power, power.idle"}
  core: {value: 3.104 W, standing: assumed, source: "agrees with the runs, which cannot separate it from node.supply_factor, clock.power_exponent"}
  package_per_byte: {value: 100 pJ/B, standing: assumed}
  dram_idle: {value: 3.99 W, standing: assumed, source: "agrees with the runs, which do not pin it down"}
  dram_per_byte: {value: 200 pJ/B, standing: assumed}
within_socket:
  latency: {value: 400 ns, standing: assumed}
  bandwidth: {value: 6 GB/s, standing: assumed}
between_sockets:
  latency: {value: 800 ns, standing: assumed}
  bandwidth: {value: 4 GB/s, standing: assumed}
network:
  latency: {value: 25 us, standing: assumed}
  bandwidth: {value: 1.25 GB/s, standing: assumed}
  bulk_latency: {value: 50 us, standing: assumed}
  bulk_size: {value: 64 kB, standing: assumed}
  nodes_per_switch: {value: 48, standing: assumed}
  oversubscription: {value: 1, standing: assumed}
message_overhead: {value: 500 ns, standing: assumed}
noise:
  share: {value: 0.005, standing: assumed}
  growth: {value: 0.5, standing: assumed}
shutdown:
  off_power: {value: 9.75 W, standing: published, source: "measured by the Batsim authors"}
  halt_time: {value: 6.1 s, standing: published, source: "measured by the Batsim authors"}
  halt_load: {value: 1.063, standing: published, source: "measured by the Batsim authors"}
  boot_time: {value: 151.52 s, standing: published, source: "measured by the Batsim authors"}
  boot_load: {value: 1.318, standing: published, source: "measured by the Batsim authors"}
