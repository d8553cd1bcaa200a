find_package(Threads REQUIRED)
find_library(PAPI_LIBRARY papi REQUIRED)
find_path(PAPI_INCLUDE_DIR papi.h REQUIRED)

add_library(meters STATIC
  core_clock.cpp energy_log.cpp gpu_log.cpp meter.cpp node_settings.cpp nvml.cpp other_load.cpp papi_meter.cpp perf_meter.cpp
  powercap_meter.cpp sysfs.cpp throttle_lease.cpp)
target_include_directories(meters SYSTEM PUBLIC ${PAPI_INCLUDE_DIR})
target_link_libraries(meters PUBLIC model Threads::Threads ${PAPI_LIBRARY} ${CMAKE_DL_LIBS} PRIVATE Boost::headers)

find_library(HWLOC_LIBRARY hwloc REQUIRED)
add_library(topology STATIC survey.cpp topology.cpp)
target_link_libraries(topology PUBLIC meters ${HWLOC_LIBRARY} PRIVATE Boost::headers)
