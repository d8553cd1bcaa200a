find_package(Eigen3 3.4 REQUIRED NO_MODULE)

add_library(fit STATIC
  campaign.cpp campaign_plan.cpp fit.cpp gpu_campaign.cpp launcher.cpp least_squares.cpp likwid.cpp measurement_files.cpp
  measurements.cpp nvidia_smi_log.cpp ping_pong_log.cpp programs.cpp run_model.cpp run_selection.cpp slurm.cpp starting_point.cpp
  throttle_plan.cpp validation.cpp)
target_link_libraries(fit PUBLIC sweep PRIVATE Eigen3::Eigen Boost::headers)
