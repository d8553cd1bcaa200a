find_library(CSV_LIBRARY csv REQUIRED)

add_library(io STATIC
  csv_file.cpp files.cpp input_error.cpp matrix_market.cpp platform_file.cpp prediction_json.cpp profile_json.cpp
  runs_file.cpp smpi_files.cpp survey_json.cpp table.cpp values.cpp yaml_file.cpp)
target_link_libraries(io PUBLIC model yaml-cpp nlohmann_json::nlohmann_json PRIVATE Boost::headers ${CSV_LIBRARY})
