# Host code on cuSPARSE and cuBLAS, so it needs no nvcc.
add_library(gpu_workloads STATIC workloads.cpp)
target_link_libraries(gpu_workloads PUBLIC kernels PRIVATE CUDA::cudart_static CUDA::cusparse CUDA::cublas)
