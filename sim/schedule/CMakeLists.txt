find_package(Threads REQUIRED)
find_library(LEMON_LIBRARY lemon REQUIRED)
find_library(SIMDJSON_LIBRARY simdjson REQUIRED)

add_library(schedule STATIC
  accounts.cpp best_start.cpp bound.cpp forecast.cpp job_keys.cpp job_tables.cpp machine.cpp node_pool.cpp profiles.cpp results.cpp
  scenario.cpp steps.cpp study.cpp timeline.cpp workload.cpp
  policies/availability.cpp policies/backfill_queue.cpp policies/conservative.cpp policies/easy.cpp
  policies/experience.cpp policies/fcfs.cpp policies/green_window.cpp policies/outlook.cpp policies/pausing_planner.cpp
  policies/planner.cpp policies/recorded.cpp policies/timing_planner.cpp policies/work_market.cpp
  signals/daily_signal.cpp signals/file_signal.cpp signals/signal_column.cpp signals/signal_keys.cpp
  signals/signal_table.cpp signals/signal_units.cpp
  traces/batsim.cpp traces/sacct.cpp traces/shared_nodes.cpp traces/swf.cpp traces/trace.cpp)
target_link_libraries(schedule PUBLIC sweep Boost::headers PRIVATE ${LEMON_LIBRARY} ${SIMDJSON_LIBRARY} Threads::Threads)
