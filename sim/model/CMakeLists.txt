add_library(model STATIC
  caches.cpp feasibility.cpp governor.cpp layout.cpp ledger.cpp parameters.cpp power_timeline.cpp socket_model.cpp)
target_link_libraries(model PUBLIC fmt::fmt)
