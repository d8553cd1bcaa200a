cmake_minimum_required(VERSION 3.25)
project(joulecast VERSION 0.1.0 LANGUAGES C CXX)

option(JOULECAST_TESTS "Add the targets joulecast-tests and joulecast-bench" OFF)
option(JOULECAST_WERROR "Treat warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
# Assertions guard invariants and cost nothing that shows, so releases keep them.
set(CMAKE_CXX_FLAGS_RELEASE -O2)
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -fno-semantic-interposition $<$<BOOL:${JOULECAST_WERROR}>:-Werror>)
include_directories(${PROJECT_SOURCE_DIR})

set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI REQUIRED COMPONENTS CXX)
find_package(Boost 1.74 REQUIRED)
find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(yaml-cpp REQUIRED)
find_library(MIMALLOC_LIBRARY mimalloc REQUIRED)
find_library(SIMGRID_LIBRARY simgrid REQUIRED)
find_library(SCALAPACK_LIBRARY NAMES scalapack-openmpi scalapack REQUIRED)

# Open MPI's header without its library: the same objects are linked to Open MPI, or to the bridge to SMPI.
add_library(mpi_header INTERFACE)
target_include_directories(mpi_header SYSTEM INTERFACE ${MPI_CXX_INCLUDE_DIRS})
target_compile_definitions(mpi_header INTERFACE ${MPI_CXX_COMPILE_DEFINITIONS})

# Programs find the bundled platforms relative to themselves.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/joulecast)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/platforms ${PROJECT_BINARY_DIR}/share/joulecast/platforms SYMBOLIC)

add_subdirectory(sim/model)
add_subdirectory(sim/io)
add_subdirectory(kernels)
add_subdirectory(sim/engine)
add_subdirectory(sim/sweep)
add_subdirectory(apps)
add_custom_target(programs DEPENDS joulecast joulecast-worker joulecast-kernel joulecast-kernel-smpi)

if(JOULECAST_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
