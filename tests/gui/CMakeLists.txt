find_package(OpenGL REQUIRED COMPONENTS OpenGL)
find_package(PNG REQUIRED)

stepcast_tests(gui
  SOURCES robot.cpp
  LIBRARIES stepcast::gui OpenGL::OpenGL PNG::PNG)
target_compile_definitions(gui-tests PRIVATE STEPCAST_FONT_DIR="${STEPCAST_DATA_DIR}/fonts")
foreach(folder lessons shell timeline views)
  add_subdirectory(${folder})
endforeach()
