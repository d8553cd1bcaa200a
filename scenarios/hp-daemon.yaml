# ScaLAPACK's product against HP-DAEMON's: each broadcast without DVFS, with a switch for each panel, and with grouped
# panels. The 96 ranks are 8 nodes, as in the paper. docs/algorithms.md discusses the result.
platform: taurus
kernel: [pdgemm, pdgemm-daemon]
n: [7680, 12800, 17920]
ranks: 96
broadcast: [binomial, pipeline]
dvfs: [none, basic, grouped]
memory_threshold: 5 %
