find_package(Boost 1.74 REQUIRED COMPONENTS unit_test_framework)
find_package(Threads REQUIRED)
find_library(SDE_LIBRARY sde REQUIRED)
set(JOULECAST_DATA ${PROJECT_SOURCE_DIR}/../shared/data CACHE PATH "The measurements of docs/validation.md")

# Runs the built programs; shared by the tests and the benchmarks.
add_library(test_support STATIC EXCLUDE_FROM_ALL
  support/cap_response.cpp support/fake_nodes.cpp support/programs.cpp support/random_configuration.cpp
  support/schedules.cpp support/users_programs.cpp)
target_link_libraries(test_support PUBLIC io Threads::Threads)
target_compile_definitions(test_support PUBLIC
  JOULECAST_BIN="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}" JOULECAST_SOURCE="${PROJECT_SOURCE_DIR}"
  JOULECAST_DATA="${JOULECAST_DATA}")
add_dependencies(test_support programs)

# These measure real time, or need the node to themselves.
set(serial_suites campaign_test measure_test monitor_test)
set(suites ${serial_suites}
  bad_input_test bridge_test caps_test choice_test commands_test daemon_test fit_test gpu_test kernels_test laws_test matrix_market_test
  measured_data_test measurement_files_test meters_test model_test platform_file_test policies_test report_test run_test
  sampler_test sampling_test scenario_test schedule_test signals_test skeleton_test sparse_test submit_test sweep_failure_test
  throttle_test traces_test values_test)
list(TRANSFORM suites APPEND .cpp OUTPUT_VARIABLE sources)
add_executable(joulecast-tests EXCLUDE_FROM_ALL main.cpp ${sources} ../sim/engine/bridge/patterns.cpp)
target_link_libraries(joulecast-tests PRIVATE test_support fit meters sampling schedule MPI::MPI_CXX
  Boost::unit_test_framework -Wl,--no-as-needed ${SDE_LIBRARY})
add_executable(compare-products EXCLUDE_FROM_ALL compare_products.cpp)
target_link_libraries(compare-products PRIVATE kernels io MPI::MPI_CXX)
set_target_properties(compare-products PROPERTIES ENABLE_EXPORTS ON)
target_link_options(compare-products PRIVATE LINKER:--undefined=dgemm_)
add_dependencies(joulecast-tests compare-products)
# The tests build programs/ as users do. This target lets the compiler's warnings and clang-tidy see the one in C++.
add_library(own-state OBJECT EXCLUDE_FROM_ALL programs/own_state.cpp)
target_link_libraries(own-state PRIVATE mpi_header)
add_dependencies(joulecast-tests own-state)
if(TARGET gpu_probe)
  add_executable(gpu-probe-on-host EXCLUDE_FROM_ALL support/host_cuda.cpp)
  target_link_libraries(gpu-probe-on-host PRIVATE gpu_probe)
  add_dependencies(joulecast-tests gpu-probe-on-host)
endif()
foreach(suite IN LISTS suites)
  add_test(NAME ${suite} COMMAND joulecast-tests --run_test=${suite} --report_level=short)
  set_tests_properties(${suite} PROPERTIES TIMEOUT 600)
endforeach()
set_tests_properties(${serial_suites} PROPERTIES RUN_SERIAL ON)
# The longest starts first.
set_tests_properties(sampling_test PROPERTIES COST 1000)
set_tests_properties(measured_data_test PROPERTIES SKIP_REGULAR_EXPRESSION "no measurements in")

add_library(bare-level MODULE EXCLUDE_FROM_ALL bench/bare_level.cpp)
target_link_libraries(bare-level PRIVATE ${SIMGRID_LIBRARY})
add_executable(joulecast-bench EXCLUDE_FROM_ALL
  bench/accuracy.cpp bench/calibration.cpp bench/campaign.cpp bench/caps.cpp bench/findings.cpp bench/main.cpp
  bench/native.cpp bench/schedules.cpp bench/sparse.cpp bench/users_programs.cpp)
target_link_libraries(joulecast-bench PRIVATE test_support kernels)
target_compile_definitions(joulecast-bench PRIVATE BARE_LEVEL="$<TARGET_FILE:bare-level>")
set_source_files_properties(bench/native.cpp bench/sparse.cpp PROPERTIES COMPILE_OPTIONS "-O3;-march=native;-fopenmp-simd")
add_dependencies(joulecast-bench bare-level)
