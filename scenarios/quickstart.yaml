# Two solvers for one system, on full and on half-filled nodes.
kind: sweep
platform: marconi-a3
kernel: [ime, pdgesv]
n: 8640
ranks: [36, 144]
placement: [24+24, 12+12]
