# cmake -S . -B build -DCMAKE_PREFIX_PATH=PREFIX && cmake --build build && build/forecast
cmake_minimum_required(VERSION 3.25)
project(forecast LANGUAGES CXX)

find_package(stepcast 0.1 REQUIRED)
add_executable(forecast forecast.cpp)
target_link_libraries(forecast PRIVATE stepcast::sim)
