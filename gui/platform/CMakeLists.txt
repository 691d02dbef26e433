target_sources(stepcast_gui PRIVATE
  framebuffer.cpp
  renderer.cpp
  screenshot.cpp
  window.cpp)
