# The campaign of Montebugnoli and Ciampolini (doi:10.1145/3624062.3624266): 72 runs.
kind: sweep
platform: marconi-a3
kernel: [ime, pdgesv]
n: [8640, 17280, 25920, 34560]
ranks: [144, 576, 1296]
placement: [24+24, 24+0, 12+12]
