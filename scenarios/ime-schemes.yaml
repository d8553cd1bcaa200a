# Three ways to run the Inhibition Method, against ScaLAPACK's LU. ime-blocked is not the published algorithm.
# docs/algorithms.md discusses the result.
platform: marconi-a3
kernel: [ime, ime-columns, ime-blocked, pdgesv]
n: [8640, 17280, 34560]
ranks: [144, 576]
