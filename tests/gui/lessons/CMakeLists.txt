target_sources(gui-tests PRIVATE
  classroom_test.cpp
  course_test.cpp
  formula_test.cpp
  lesson_file_test.cpp)
