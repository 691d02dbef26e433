target_sources(stepcast_gui PRIVATE
  amount.cpp
  catalogue.cpp
  classroom.cpp
  control.cpp
  figures.cpp
  formula.cpp
  headline.cpp
  illustration.cpp
  layout.cpp
  lesson.cpp
  lettering.cpp
  quiz.cpp
  script.cpp)
