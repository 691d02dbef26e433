target_sources(stepcast_gui PRIVATE
  rows.cpp
  ruler.cpp
  track.cpp
  ticks.cpp
  time_view.cpp
  timeline.cpp)
