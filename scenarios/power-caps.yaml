# Which cap suits each kernel, and which one suits a site that runs all three?
kind: sweep
platform: marconi-a3
kernel: [ime, pdgesv, pdgemm]
n: 25920
ranks: 144
placement: [24+24, 12+12]
power_cap: [none, 70 W..140 W step 5 W]
minimize: wall
limits: {slowdown: 25 %}
mix: {pdgesv: 50 %, pdgemm: 30 %, ime: 20 %}  # shares of the node time
