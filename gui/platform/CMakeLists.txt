target_sources(stepcast_gui PRIVATE
  renderer.cpp
  screenshot.cpp
  window.cpp)
