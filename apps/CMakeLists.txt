add_library(kernel_program STATIC file_system.cpp kernel_options.cpp kernel_program.cpp)
target_link_libraries(kernel_program PUBLIC kernels io PRIVATE CLI11::CLI11)

add_executable(joulecast-kernel kernel_native.cpp real_site.cpp)
target_link_libraries(joulecast-kernel PRIVATE kernel_program recorder)
# ScaLAPACK must find the BLAS wrappers in the program before it looks in OpenBLAS.
set_target_properties(joulecast-kernel PROPERTIES ENABLE_EXPORTS ON)
target_link_options(joulecast-kernel PRIVATE LINKER:--undefined=dgemm_)

add_executable(joulecast-probe probe.cpp)
target_link_libraries(joulecast-probe PRIVATE kernels recorder CLI11::CLI11)

if(TARGET gpu_workloads)
  add_library(gpu_probe OBJECT gpu_probe.cpp)
  target_link_libraries(gpu_probe PUBLIC gpu_workloads meters io PRIVATE CLI11::CLI11)
  add_executable(joulecast-gpu-probe)
  target_link_libraries(joulecast-gpu-probe PRIVATE gpu_probe gpu_workloads CUDA::cudart_static CUDA::cusparse CUDA::cublas)
endif()

add_library(joulecast-smpi SHARED simulated_kernel.cpp simulated_program.cpp)
# smpirun loads Debian's libstdc++ and libgcc_s first, which are older than the compiler's. So this library brings its own
# standard library and arithmetic routines, and shares only the unwinder.
target_link_libraries(joulecast-smpi PRIVATE engine kernel_program -static-libstdc++ gcc)
target_link_options(joulecast-smpi PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/simulated_kernel.map LINKER:--no-undefined)

# smpirun loads its program as a shared object. It runs a copy from another folder, so the search path is absolute.
add_library(joulecast-kernel-smpi MODULE kernel_smpi.cpp)
target_link_libraries(joulecast-kernel-smpi PRIVATE joulecast-smpi)
set_target_properties(joulecast-kernel-smpi PROPERTIES
  PREFIX "" SUFFIX "" LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY} BUILD_RPATH_USE_ORIGIN OFF)

add_library(interposers OBJECT smpi_shortcuts.cpp unwinding.cpp)
add_library(joulecast-preload MODULE preload.cpp)
target_link_libraries(joulecast-preload PRIVATE interposers joulecast-smpi)

add_executable(joulecast-worker worker.cpp)
# SimGrid allocates a dozen objects for each message.
target_link_libraries(joulecast-worker PRIVATE interposers -Wl,--no-as-needed ${MIMALLOC_LIBRARY} joulecast-smpi)
set_target_properties(joulecast-worker PROPERTIES ENABLE_EXPORTS ON)

find_file(CHART_JS chart.min.js PATHS /usr/share/javascript/chart.js REQUIRED)
macro(read_asset name file)
  file(READ ${file} ${name})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
endmacro()
read_asset(chart_library ${CHART_JS})
read_asset(style report/page.css)
foreach(script page sweep program comparison schedule)
  read_asset(${script}_script report/${script}.js)
endforeach()
configure_file(report/assets.cpp.in assets.cpp @ONLY)

add_executable(joulecast
  advice.cpp calibrate.cpp comparison_records.cpp export.cpp gpu_measurement.cpp joulecast.cpp measure.cpp platforms.cpp progress_bar.cpp
  program_result.cpp result_table.cpp run.cpp schedule_caveats.cpp schedule_summary.cpp simulate.cpp simulate_schedule.cpp slurm_lines.cpp
  submit.cpp throttle.cpp users_command.cpp validate.cpp
  report/comparison_report.cpp report/page.cpp report/program_report.cpp report/schedule_report.cpp report/sweep_report.cpp
  ${CMAKE_CURRENT_BINARY_DIR}/assets.cpp)
target_link_libraries(joulecast PRIVATE fit meters schedule CLI11::CLI11)
target_compile_definitions(joulecast PRIVATE JOULECAST_VERSION="${PROJECT_VERSION}")
set_source_files_properties(run.cpp PROPERTIES COMPILE_DEFINITIONS JOULECAST_SIMGRID="${SIMGRID_LIBRARY}")
