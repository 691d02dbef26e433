target_sources(stepcast_gui PRIVATE
  classroom.cpp)
