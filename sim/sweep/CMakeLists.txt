add_library(sweep STATIC
  choice.cpp goal_keys.cpp mix.cpp process_pool.cpp product.cpp result_folder.cpp results.cpp scenario.cpp search.cpp study.cpp
  sweep.cpp)
target_link_libraries(sweep PUBLIC io)
