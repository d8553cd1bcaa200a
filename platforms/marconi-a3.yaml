# A node of CINECA's Marconi A3, running a tuned BLAS and vectorised kernels. No value was measured by joulecast.
# "C6EnPLS" is the CC0 data set of Artioli et al. (doi:10.3390/fi17050203), taken on CRESCO6, which has the same node.
# A value that was worked out by hand from published figures counts as assumed.
format: 1
description: CINECA Marconi A3; 2 x 24-core Xeon Platinum 8160, 192 GB, Omni-Path

nodes: {value: 3188, standing: published, source: &paper "Montebugnoli and Ciampolini, doi:10.1145/3624062.3624266"}

node:
  sockets: {value: 2, standing: published, source: *paper}
  memory: {value: 192 GiB, standing: published, source: *paper}
  supply_factor: {value: 1.08, standing: published, source: &plug "C6EnPLS, a line through its node sensor samples"}
  rest_power: {value: 17 W, standing: published, source: *plug}

socket:
  cores: {value: 24, standing: published, source: *paper}
  tdp: {value: 150 W, standing: assumed}
  rapl_window: {value: 1 s, standing: assumed}

clock:
  min: {value: 1.4 GHz, standing: published, source: &tacc "TACC Stampede2 user guide"}
  base: {value: 2.1 GHz, standing: published, source: *paper}
  max: {value: 3.7 GHz, standing: published, source: *tacc}
  power_exponent: {value: 1.5, standing: assumed, source: &nocap "no cap or clock was measured on this processor"}
  bandwidth_exponent: {value: 0.3, standing: assumed, source: *nocap}

memory:
  socket_bandwidth: {value: 92 GB/s, standing: assumed, source: "worked out from the IMe times of C6EnPLS"}
  core_bandwidth: {value: 12 GB/s, standing: assumed}
  core_cache: {value: 1 MiB, standing: assumed}
  shared_cache: {value: 33 MiB, standing: assumed}
  miss_exponent: 4

message_overhead: 0 s
dense:
  single_speedup: 2
  rate: {value: 51 Gflop/s, standing: assumed, source: "HPL's 2.33 Tflop/s a node (TOP500, November 2018), taken to be at 2.0 GHz"}
  turbo: {value: 2.0 GHz, standing: assumed, source: "AVX-512 on all cores"}
  energy_per_flop: {value: 55 pJ/flop, standing: assumed, source: "puts DGEMM on all cores at the TDP"}

streaming:
  single_speedup: 2
  rate: {value: 6 Gflop/s, standing: assumed, source: "IMe's update at 32 GB/s from the L2 cache"}
  turbo: {value: 2.5 GHz, standing: assumed, source: "AVX2 on all cores"}
  energy_per_flop: {value: 55 pJ/flop, standing: assumed, source: "as for dense work"}

power:
  idle: {value: 44 W, standing: published, source: "C6EnPLS, median of the empty sockets"}
  awake: {value: 49.5 W, standing: assumed, source: &load "worked out from 60, 90 and 111 W under 4, 16 and 24 IMe ranks in C6EnPLS"}
  core: {value: 1.7 W, standing: assumed, source: *load}
  package_per_byte: {value: 150 pJ/B, standing: assumed, source: *load}
  dram_idle: {value: 5 W, standing: published, source: "C6EnPLS, about 10 W a node when nearly idle"}
  dram_per_byte: {value: 170 pJ/B, standing: assumed, source: "worked out from 29 W a node under IMe in C6EnPLS"}

within_socket:
  latency: {value: 0.37 us, standing: assumed, source: &imb "EPCC's IMB ping-pong on a Xeon 6142"}
  bandwidth: {value: 8 GB/s, standing: assumed, source: *imb}

between_sockets:
  latency: {value: 0.7 us, standing: assumed}
  bandwidth: {value: 6 GB/s, standing: assumed}

network:
  latency: {value: 1.3 us, standing: published, source: &dahu "T. Cornebize's Omni-Path ping-pong on Dahu, another Skylake cluster"}
  bandwidth: {value: 12.2 GB/s, standing: published, source: *dahu}
  bulk_latency: {value: 6.9 us, standing: assumed, source: &bulk "worked out from 2.5 us at 3 kB and 7.4 us at 29 kB on Dahu"}
  bulk_size: {value: 14.7 kB, standing: assumed, source: *bulk}
  nodes_per_switch: {value: 32, standing: assumed}
  oversubscription: {value: 2, standing: assumed}
