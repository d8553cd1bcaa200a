add_library(joulecast-monitor SHARED monitor.cpp)
target_link_libraries(joulecast-monitor PUBLIC MPI::MPI_CXX PRIVATE meters io)
target_link_options(joulecast-monitor PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/monitor.map)
set_target_properties(joulecast-monitor PROPERTIES
  VERSION ${PROJECT_VERSION} SOVERSION 0 PUBLIC_HEADER "monitor.h;monitor.hpp" INSTALL_RPATH_USE_LINK_PATH ON)

configure_file(joulecast-monitor.pc.in joulecast-monitor.pc @ONLY)
install(TARGETS joulecast-monitor
  LIBRARY DESTINATION lib COMPONENT monitor PUBLIC_HEADER DESTINATION include/joulecast COMPONENT monitor)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/joulecast-monitor.pc DESTINATION lib/pkgconfig COMPONENT monitor)

add_library(recorder STATIC pinning.cpp recorder.cpp)
target_link_libraries(recorder PUBLIC joulecast-monitor topology io)
