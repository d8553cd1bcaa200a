add_library(io STATIC
  files.cpp input_error.cpp matrix_market.cpp platform_file.cpp prediction_json.cpp smpi_files.cpp table.cpp values.cpp
  yaml_file.cpp)
target_link_libraries(io PUBLIC model yaml-cpp nlohmann_json::nlohmann_json PRIVATE Boost::headers)
