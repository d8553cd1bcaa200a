find_package(Eigen3 3.4 REQUIRED NO_MODULE)

add_library(fit STATIC
  campaign.cpp campaign_plan.cpp measurements.cpp measurement_files.cpp fit.cpp launcher.cpp least_squares.cpp likwid.cpp ping_pong_log.cpp
  run_model.cpp run_selection.cpp slurm.cpp validation.cpp)
target_link_libraries(fit PUBLIC sweep PRIVATE Eigen3::Eigen Boost::headers)
