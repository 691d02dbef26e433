target_sources(gui-tests PRIVATE
  blocks_test.cpp
  details_test.cpp
  kernel_table_test.cpp
  memory_test.cpp
  plots_test.cpp
  sweep_test.cpp)
