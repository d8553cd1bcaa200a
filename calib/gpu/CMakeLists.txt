# Host code on cuSPARSE and cuBLAS, so it needs no nvcc. The program that uses it links those.
add_library(gpu_workloads STATIC workloads.cpp)
target_link_libraries(gpu_workloads PUBLIC kernels CUDA::toolkit)
