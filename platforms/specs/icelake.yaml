# What the fit of icelake.yaml starts from. The SPEChpc runs of NHR@FAU (doi:10.5281/zenodo.8338037) inform power only.
format: 1
base: generic
description: 2 x 36-core Xeon Platinum 8360Y at 2.4 GHz, with the power of SPEChpc runs by NHR@FAU

node:
  sockets: {value: 2, standing: published, source: &data "NHR@FAU, doi:10.5281/zenodo.8338037"}

socket:
  cores: {value: 36, standing: published, source: *data}
  tdp: 250 W

clock:
  base: {value: 2.4 GHz, standing: published, source: *data}
  shared_by: {value: 1, standing: assumed, source: "each core of this Xeon has its own P-state"}

memory:
  socket_bandwidth: {value: 150 GB/s, standing: assumed, source: "pot3d on 36 ranks in the same data"}
  core_bandwidth: {value: 19.5 GB/s, standing: assumed, source: "pot3d on one rank in the same data"}
  core_cache: 1.25 MiB
  shared_cache: 54 MiB

dense: {rate: 60 Gflop/s, turbo: 2.4 GHz, energy_per_flop: 30 pJ/flop}
streaming: {rate: 8 Gflop/s, turbo: 2.4 GHz}

power:
  idle: {value: 90 W, standing: assumed, source: "empty sockets were not measured; on CRESCO6 they draw a little under awake"}
  awake: 95 W
