find_library(CSV_LIBRARY csv REQUIRED)
find_library(CCTZ_LIBRARY cctz REQUIRED)

add_library(io STATIC
  csv_file.cpp csv_rows.cpp files.cpp input_error.cpp matrix_market.cpp memory_file.cpp platform_file.cpp prediction_json.cpp profile_json.cpp program_file.cpp program_json.cpp
  runs_file.cpp smpi_files.cpp sparse_file.cpp survey_json.cpp table.cpp time_stamps.cpp option_keys.cpp values.cpp yaml_file.cpp)
target_link_libraries(io PUBLIC model yaml-cpp nlohmann_json::nlohmann_json ${CCTZ_LIBRARY} PRIVATE Boost::headers ${CSV_LIBRARY})
