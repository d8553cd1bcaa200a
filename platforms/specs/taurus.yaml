# What the fit of taurus.yaml starts from, and keeps where the runs say nothing. Those are the Batsim authors' runs of
# NAS EP at 13 P-states, and the idle node, both measured at the plug.
format: 1
base: generic
description: Grid'5000 Taurus; 2 x 6-core Xeon E5-2630, 10 Gbit/s Ethernet

nodes: 16
node: {sockets: 2, memory: 32 GiB, supply_factor: 1.1, rest_power: 55 W}
socket: {cores: 6, tdp: 95 W}

clock:
  min: {value: 1.2 GHz, standing: published, source: &states "the P-states of the Batsim authors' runs"}
  base: {value: 2.3 GHz, standing: published, source: *states}
  max: 2.8 GHz
  shared_by: {value: 1024, standing: assumed, source: "all cores of a Sandy Bridge socket share one voltage and clock"}
  switch_time: {value: 100 us, standing: assumed, source: "Tan and others (HP-DAEMON) give 38 to 100 us for AMD processors"}
  switch_energy: {value: 100 uJ, standing: assumed}

memory: {socket_bandwidth: 32 GB/s, core_bandwidth: 10 GB/s, core_cache: 0 B, shared_cache: 15 MiB}

dense:
  rate: {value: 16.5 Gflop/s, standing: assumed, source: "90 % of 8 flops a cycle"}
  turbo: 2.6 GHz
  energy_per_flop: {value: 150 pJ/flop, standing: assumed, source: "keeps DGEMM on all cores a little under the TDP"}

streaming: {rate: 4 Gflop/s, turbo: 2.6 GHz, energy_per_flop: 150 pJ/flop}
power: {idle: 14 W, awake: 22 W, core: 3.5 W, dram_idle: 4 W, dram_per_byte: 200 pJ/B}
within_socket: {latency: 0.4 us, bandwidth: 6 GB/s}
between_sockets: {latency: 0.8 us, bandwidth: 4 GB/s}
network: {latency: 25 us, bandwidth: 10 Gbit/s, bulk_latency: 50 us, bulk_size: 64 kB, nodes_per_switch: 48, oversubscription: 1}

shutdown:
  off_power: {value: 9.75 W, standing: published, source: &switching "measured by the Batsim authors"}
  halt_time: {value: 6.1 s, standing: published, source: *switching}
  halt_load: {value: 1.063, standing: published, source: *switching}
  boot_time: {value: 151.52 s, standing: published, source: *switching}
  boot_load: {value: 1.318, standing: published, source: *switching}
