find_package(Eigen3 REQUIRED)

stepcast_library(reference reference.cpp transformer.cpp)
target_link_libraries(stepcast_reference PUBLIC stepcast::model Eigen3::Eigen)

stepcast_tests(reference SOURCES reference_test.cpp LIBRARIES stepcast::reference)
