# The sampler needs no SimGrid: it is handed a function that simulates a window.
add_library(sampling STATIC
  clock_ladder.cpp delay_curve.cpp dry_ranks.cpp outline.cpp phase_sampler.cpp profiler.cpp sampler.cpp step_load.cpp)
target_link_libraries(sampling PUBLIC kernels)

add_library(engine OBJECT
  cluster.cpp image.cpp kernel_mpi.cpp launcher.cpp loaded_object.cpp simulated_job.cpp simulated_rank.cpp smpi_runtime.cpp
  bridge/collective_calls.cpp bridge/collectives.cpp bridge/communicators.cpp bridge/datatypes.cpp bridge/environment.cpp
  bridge/functions.cpp bridge/messages.cpp bridge/open_mpi.cpp bridge/operations.cpp bridge/participation.cpp
  bridge/patterns.cpp bridge/requests.cpp bridge/topologies.cpp bridge/translation.cpp bridge/values.cpp
  program/blas_routines.cpp program/clock_stand_ins.cpp program/crashes.cpp program/gate.cpp program/host_clock.cpp
  program/process_state.cpp program/program.cpp program/program_job.cpp program/program_rank.cpp
  program/spin_detector.cpp program/stand_ins.cpp)
target_link_libraries(engine PUBLIC sampling io ${SIMGRID_LIBRARY} Boost::headers)
