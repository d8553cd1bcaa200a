# The study in "On the energy efficiency of sparse matrix computations on multi-GPU clusters", on an assumed platform.
kind: sweep
platform: a30-cluster
kernel: [spmv, cg, pcg]
device: gpu
stencil: [7, 27]
n: 300  # 27 million unknowns: about the most that 27 points and multigrid fit into one GPU
scaling: [strong, weak]
ranks: [1, 2, 4, 8, 16, 32, 64]
