target_sources(stepcast_gui PRIVATE
  ticks.cpp
  time_view.cpp
  timeline.cpp)
