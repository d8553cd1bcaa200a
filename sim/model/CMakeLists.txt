add_library(model STATIC
  caches.cpp feasibility.cpp governor.cpp gpu_model.cpp layout.cpp ledger.cpp messages.cpp noise.cpp parameters.cpp
  power_timeline.cpp socket_model.cpp work_profile.cpp)
target_link_libraries(model PUBLIC fmt::fmt PRIVATE Boost::headers)
