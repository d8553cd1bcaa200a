add_library(sweep STATIC process_pool.cpp result_folder.cpp results.cpp scenario.cpp sweep.cpp)
target_link_libraries(sweep PUBLIC io)
