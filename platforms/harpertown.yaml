# The testbed of Astsatryan, Narsisian and Da Costa (doi:10.12694/scpe.v18i2.1286). They give three figures for it: a
# node idles at 149 W, and PDGEMM of order 12,288 on all four takes 11 min and 191.8 Wh. The rate and the power below
# are worked out by hand to match those; how the power splits within a node is a guess.
format: 1
base: generic
description: Four small nodes with 2 cores of a Xeon E5420 and 1 GB each

nodes: {value: 4, standing: published, source: &paper "Astsatryan, Narsisian and Da Costa"}
node:
  sockets: 1
  memory: {value: 1 GiB, standing: published, source: *paper}
  supply_factor: 1.1
  rest_power: {value: 110.5 W, standing: assumed, source: "makes an idle node draw 149 W"}
socket:
  cores: {value: 2, standing: published, source: *paper}
  tdp: {value: 160 W, standing: assumed, source: "leaves room for the power below"}
clock: {min: 2 GHz, base: 2.5 GHz, max: 2.5 GHz}
memory: {socket_bandwidth: 6 GB/s, core_bandwidth: 4 GB/s, core_cache: 0 B, shared_cache: 6 MiB}
dense:
  rate: {value: 0.71 Gflop/s, standing: assumed, source: "order 12,288 in 11 min"}
  energy_per_flop: 0 pJ/flop
streaming: {rate: 0.71 Gflop/s, energy_per_flop: 0 pJ/flop}
power:
  idle: 30 W
  awake: 60 W
  core: {value: 36 W, standing: assumed, source: "191.8 Wh in those 11 min"}
  dram_idle: 5 W
network: {latency: 50 us, bandwidth: 1 Gbit/s, bulk_latency: 100 us, bulk_size: 64 kB, oversubscription: 1}
