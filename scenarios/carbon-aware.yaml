# What a week of solves on 16 nodes saves by running when the grid is clean. For a study of your own site, put its log
# under "jobs" and a download under "carbon"; docs/scheduling.md shows how.
kind: schedule
platform: marconi-a3
nodes: 16
policy: [easy, least-carbon, least-cost]
jobs:
  - {name: small, kernel: pdgesv, n: 140000, nodes: [1, 2], count: 900, submit: 0 d..7 d}
  - {name: large, kernel: pdgesv, n: 280000, nodes: [4, 8], count: 420, submit: 0 d..7 d}
start: 2024-06-03
timezone: Europe/Rome
max_delay: 24 h
carbon:  # Italy's mean life-cycle intensity in each hour of the day, worked out from Electricity Maps' data for 2024
  unit: g/kWh
  daily: [284, 277, 274, 274, 274, 280, 290, 284, 266, 249, 235, 225,
          220, 219, 229, 242, 259, 278, 295, 305, 311, 311, 306, 299]
price: {daily: {"00:00": 90, "07:00": 125, "10:00": 95, "17:00": 140, "23:00": 90}, unit: EUR/MWh}  # an example
suspend_cost: [none, 60 s]
pue: 1.2
