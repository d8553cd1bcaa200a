# The sampler needs no SimGrid: it is handed a function that simulates a window.
add_library(sampling STATIC
  clock_ladder.cpp delay_curve.cpp dry_ranks.cpp outline.cpp phase_sampler.cpp profiler.cpp sampler.cpp step_load.cpp)
target_link_libraries(sampling PUBLIC kernels)

add_library(engine OBJECT
  cluster.cpp launcher.cpp library_image.cpp mpi_bridge.cpp simulated_job.cpp simulated_rank.cpp smpi_constants.cpp)
target_link_libraries(engine PUBLIC sampling io ${SIMGRID_LIBRARY} Boost::headers)
