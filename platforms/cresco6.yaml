# Written by joulecast calibrate.
format: 1
description: ENEA CRESCO6; 2 x 24-core Xeon Platinum 8160, Omni-Path, with the slow BLAS and the IMe of C6EnPLS, fitted to fit.csv
calibrated: {ranks: [64, 256], n: [5280, 42240]}
model_error: 3.5 %
nodes: {value: 1024, standing: assumed}
node:
  sockets: {value: 2, standing: published, source: "C6EnPLS, doi:10.3390/fi17050203"}
  memory: {value: 192 GiB, standing: published, source: "C6EnPLS, doi:10.3390/fi17050203"}
  supply_factor: {value: 1.08, standing: published, source: "C6EnPLS, a line through its node sensor samples"}
  rest_power: {value: 17 W, standing: published, source: "C6EnPLS, a line through its node sensor samples"}
socket:
  cores: {value: 24, standing: published, source: "C6EnPLS, doi:10.3390/fi17050203"}
  tdp: {value: 150 W, standing: assumed}
  rapl_window: {value: 1 s, standing: assumed}
clock:
  min: {value: 1.4 GHz, standing: published, source: "TACC Stampede2 user guide"}
  base: {value: 2.1 GHz, standing: published, source: "Montebugnoli and Ciampolini, doi:10.1145/3624062.3624266"}
  max: {value: 3.7 GHz, standing: published, source: "TACC Stampede2 user guide"}
  power_exponent: {value: 1.5, standing: assumed, source: "no cap or clock was measured on this processor"}
  bandwidth_exponent: {value: 0.3, standing: assumed, source: "no cap or clock was measured on this processor"}
  shared_by: {value: 1, standing: assumed, source: "each core of this Xeon has its own P-state"}
  switch_time: {value: 100 us, standing: assumed, source: "as on Taurus"}
  switch_energy: {value: 100 uJ, standing: assumed, source: "as on Taurus"}
memory:
  socket_bandwidth: {value: 91.91 GB/s, standing: measured, interval: [90.96 GB/s, 92.87 GB/s], source: "fitted to fit.csv"}
  core_bandwidth: {value: 12 GB/s, standing: assumed, source: "agrees with the runs, which do not pin it down"}
  core_cache: {value: 1 MiB, standing: assumed}
  shared_cache: {value: 20.03 MB, standing: measured, interval: [16.57 MB, 24.2 MB], source: "fitted to fit.csv"}
  miss_exponent: {value: 1.509, standing: measured, interval: [1.353, 1.683], source: "fitted to fit.csv"}
dense:
  rate: {value: 2.74 Gflop/s, standing: measured, interval: [2.697 Gflop/s, 2.784 Gflop/s], source: "fitted to fit.csv"}
  single_speedup: {value: 1.988, standing: measured, interval: [1.954, 2.022], source: "fitted to fit.csv"}
  turbo: {value: 2.8 GHz, standing: assumed, source: "scalar code on all cores"}
  energy_per_flop: {value: 273.2 pJ/flop, standing: measured, interval: [246.2 pJ/flop, 303.1 pJ/flop], source: "fitted to fit.csv"}
streaming:
  rate: {value: 1.434 Gflop/s, standing: measured, interval: [1.269 Gflop/s, 1.62 Gflop/s], source: "fitted to fit.csv"}
  single_speedup: {value: 1.002, standing: measured, interval: [1, 1.132], source: "fitted to fit.csv"}
  turbo: {value: 2.8 GHz, standing: assumed, source: "scalar code on all cores"}
  energy_per_flop: {value: 508.2 pJ/flop, standing: measured, interval: [394.4 pJ/flop, 654.8 pJ/flop], source: "fitted to fit.csv"}
power:
  idle: {value: 45.18 W, standing: measured, interval: [42.56 W, 47.96 W], source: "fitted to fit.csv"}
  awake: {value: 48.22 W, standing: measured, interval: [45.28 W, 51.35 W], source: "fitted to fit.csv"}
  core: {value: 1.468 W, standing: measured, interval: [1.407 W, 1.533 W], source: "fitted to fit.csv"}
  package_per_byte: {value: 157.4 pJ/B, standing: measured, interval: [110.6 pJ/B, 223.8 pJ/B], source: "fitted to fit.csv"}
  dram_idle: {value: 7.974 W, standing: measured, interval: [7.796 W, 8.156 W], source: "fitted to fit.csv"}
  dram_per_byte: {value: 130.8 pJ/B, standing: measured, interval: [124.7 pJ/B, 137.2 pJ/B], source: "fitted to fit.csv"}
within_socket:
  latency: {value: 370 ns, standing: assumed, source: "EPCC's IMB ping-pong on a Xeon 6142"}
  bandwidth: {value: 8 GB/s, standing: assumed, source: "EPCC's IMB ping-pong on a Xeon 6142"}
between_sockets:
  latency: {value: 700 ns, standing: assumed}
  bandwidth: {value: 6 GB/s, standing: assumed}
network:
  latency: {value: 1.3 us, standing: published, source: "T. Cornebize's Omni-Path ping-pong on Dahu, another Skylake cluster"}
  bandwidth: {value: 12.2 GB/s, standing: published, source: "T. Cornebize's Omni-Path ping-pong on Dahu, another Skylake cluster"}
  bulk_latency: {value: 6.9 us, standing: assumed, source: "worked out from 2.5 us at 3 kB and 7.4 us at 29 kB on Dahu"}
  bulk_size: {value: 14.7 kB, standing: assumed, source: "worked out from 2.5 us at 3 kB and 7.4 us at 29 kB on Dahu"}
  nodes_per_switch: {value: 32, standing: assumed}
  oversubscription: {value: 2, standing: assumed}
message_overhead: {value: 3.596 us, standing: measured, interval: [3.006 us, 4.303 us], source: "fitted to fit.csv"}
noise:
  share: {value: 0.02464, standing: measured, interval: [0.01873, 0.03241], source: "fitted to fit.csv"}
  growth: {value: 0.5, standing: assumed, source: "in fit.csv, 1, 2 and 5 full nodes slow PDGESV by 1.9, 2.9 and 4.2 %"}
