# What the fit of cresco6.yaml starts from, and keeps where the runs say nothing. "C6EnPLS" is the CC0 data set of Artioli,
# Borghesi, Chinnici, Ciampolini, Colonna, De Chiara and Loreti (doi:10.3390/fi17050203).
# A value that was worked out by hand from published figures counts as assumed.
format: 1
base: generic
description: ENEA CRESCO6; 2 x 24-core Xeon Platinum 8160, Omni-Path, with the slow BLAS and the IMe of C6EnPLS

node:
  sockets: {value: 2, standing: published, source: &data "C6EnPLS, doi:10.3390/fi17050203"}
  memory: {value: 192 GiB, standing: published, source: *data}
  supply_factor: {value: 1.08, standing: published, source: &plug "C6EnPLS, a line through its node sensor samples"}
  rest_power: {value: 17 W, standing: published, source: *plug}

socket:
  cores: {value: 24, standing: published, source: *data}
  tdp: 150 W

clock:
  min: {value: 1.4 GHz, standing: published, source: &tacc "TACC Stampede2 user guide"}
  base: {value: 2.1 GHz, standing: published, source: "Montebugnoli and Ciampolini, doi:10.1145/3624062.3624266"}
  max: {value: 3.7 GHz, standing: published, source: *tacc}
  power_exponent: {value: 1.5, standing: assumed, source: &nocap "no cap or clock was measured on this processor"}
  bandwidth_exponent: {value: 0.3, standing: assumed, source: *nocap}
  shared_by: {value: 1, standing: assumed, source: "each core of this Xeon has its own P-state"}

memory: {core_bandwidth: 12 GB/s, core_cache: 1 MiB, shared_cache: 33 MiB}

dense:
  turbo: {value: 2.8 GHz, standing: assumed, source: &scalar "scalar code on all cores"}

streaming:
  turbo: {value: 2.8 GHz, standing: assumed, source: *scalar}

within_socket:
  latency: {value: 0.37 us, standing: assumed, source: &imb "EPCC's IMB ping-pong on a Xeon 6142"}
  bandwidth: {value: 8 GB/s, standing: assumed, source: *imb}

between_sockets: {latency: 0.7 us, bandwidth: 6 GB/s}

network:
  latency: {value: 1.3 us, standing: published, source: &dahu "T. Cornebize's Omni-Path ping-pong on Dahu, another Skylake cluster"}
  bandwidth: {value: 12.2 GB/s, standing: published, source: *dahu}
  bulk_latency: {value: 6.9 us, standing: assumed, source: &bulk "worked out from 2.5 us at 3 kB and 7.4 us at 29 kB on Dahu"}
  bulk_size: {value: 14.7 kB, standing: assumed, source: *bulk}

noise:
  growth: {value: 0.5, standing: assumed, source: "in fit.csv, 1, 2 and 5 full nodes slow PDGESV by 1.9, 2.9 and 4.2 %"}
