target_sources(stepcast_gui PRIVATE
  framebuffer.cpp
  physical_keys.cpp
  renderer.cpp
  screenshot.cpp
  window.cpp)
