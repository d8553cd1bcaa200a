# The day of Astsatryan, Narsisian and Da Costa (doi:10.12694/scpe.v18i2.1286): 407 PDGEMM jobs on four nodes, with
# cheaper green power in two windows. The paper gives neither the windows, nor the green price, nor when jobs arrive;
# those are assumed here.
kind: schedule
platform: harpertown
policy: [fcfs, easy, green-window, least-cost]
jobs:  # all handed in during the day's first minute, in turns
  - {name: small, kernel: pdgemm, n: 4096, nodes: [2, 3, 4], count: 168, submit: 0 s..60 s}
  - {name: medium, kernel: pdgemm, n: 8192, nodes: [2, 3, 4], count: 167, submit: 0 s..60 s}
  - {name: large, kernel: pdgemm, n: 12288, nodes: 4, count: 72, submit: 0 s..60 s}
green_queue: [large, all]  # the paper's two cases
green_windows: [04:00-08:00, 11:00-15:00]
price: {brown: 0.0915 EUR/kWh, green: 0.046 EUR/kWh}  # the paper's 126.7 EUR for 1,385 kWh, and half of that
suspend_cost: 0 s  # Slurm's suspend keeps a job in memory
start: 2024-06-03
