add_library(kernels STATIC
  blas_wrappers.cpp broadcasts.cpp daemon_tuning.cpp ime.cpp ime_blocked.cpp ime_columns.cpp ime_table.cpp ime_update.cpp kernel.cpp
  matrix_layout.cpp messenger.cpp pblas_skeleton.cpp pdgemm.cpp pdgemm_daemon.cpp pdgesv.cpp pdgesv_skeleton.cpp
  program_probes.cpp scalapack_kernel.cpp scalapack_library.cpp solve.cpp system.cpp
  sparse/aggregation.cpp sparse/cg.cpp sparse/loops.cpp sparse/multigrid.cpp sparse/operator.cpp sparse/part.cpp
  sparse/poisson.cpp sparse/sparse_kernel.cpp sparse/sparse_system.cpp sparse/spmv.cpp sparse/team.cpp)
target_link_libraries(kernels PUBLIC model mpi_header ${CMAKE_DL_LIBS})
set_source_files_properties(ime_update.cpp sparse/loops.cpp PROPERTIES COMPILE_OPTIONS "-O3;-fopenmp-simd;-ffp-contract=fast")
set_source_files_properties(scalapack_library.cpp PROPERTIES
  COMPILE_DEFINITIONS JOULECAST_SCALAPACK="${SCALAPACK_LIBRARY}")
