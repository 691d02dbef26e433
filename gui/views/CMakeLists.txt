target_sources(stepcast_gui PRIVATE
  views.cpp)
