# CINECA's Marconi A3, running a tuned BLAS and vectorised kernels. It has the same node and network as CRESCO6, so
# memory, power, message costs and noise are those fitted there. Flop rates belong to the software, and do not carry over.
# A value that was worked out by hand from published figures counts as assumed.
format: 1
base: cresco6
description: CINECA Marconi A3; 2 x 24-core Xeon Platinum 8160, 192 GB, Omni-Path
model_error: 5 %  # assumed: more than that of cresco6, for no measurement checks the rates below

nodes: {value: 3188, standing: published, source: "Montebugnoli and Ciampolini, doi:10.1145/3624062.3624266"}

dense:
  rate: {value: 51 Gflop/s, standing: assumed, source: "HPL's 2.33 Tflop/s a node (TOP500, November 2018), taken to be at 2.0 GHz"}
  single_speedup: {value: 2, standing: assumed, source: &vectors "twice as many fit a vector"}
  turbo: {value: 2.0 GHz, standing: assumed, source: "AVX-512 on all cores"}
  energy_per_flop: {value: 63 pJ/flop, standing: assumed, source: "puts DGEMM on all cores at the TDP"}

streaming:
  rate: {value: 6 Gflop/s, standing: assumed, source: "IMe's update at 32 GB/s from the L2 cache"}
  single_speedup: {value: 2, standing: assumed, source: *vectors}
  turbo: {value: 2.5 GHz, standing: assumed, source: "AVX2 on all cores"}
  energy_per_flop: {value: 63 pJ/flop, standing: assumed, source: "as for dense work"}
