find_package(Eigen3 REQUIRED)
find_package(OpenGL REQUIRED COMPONENTS OpenGL)
find_package(PNG REQUIRED)

stepcast_tests(gui
  SOURCES
    look_test.cpp
    panels_test.cpp
    platform_test.cpp
    robot.cpp
    state/answer_test.cpp
    state/study_test.cpp
  LIBRARIES stepcast::gui Eigen3::Eigen OpenGL::OpenGL PNG::PNG)
target_compile_definitions(gui-tests PRIVATE STEPCAST_FONT_DIR="${STEPCAST_DATA_DIR}/fonts")
foreach(folder lessons shell timeline views)
  add_subdirectory(${folder})
endforeach()
