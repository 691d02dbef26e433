target_sources(gui-tests PRIVATE
  chart_test.cpp
  navigation_test.cpp
  rows_test.cpp
  timeline_test.cpp)
