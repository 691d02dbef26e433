add_executable(stepcast-bench bench.cpp)
target_link_libraries(stepcast-bench PRIVATE stepcast::sim)
target_compile_definitions(stepcast-bench PRIVATE STEPCAST_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

add_executable(stepcast-sizes-bench sizes.cpp)
target_link_libraries(stepcast-sizes-bench PRIVATE stepcast::model)
target_compile_definitions(stepcast-sizes-bench PRIVATE
  STEPCAST_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
  STEPCAST_EXECUTABLE="$<TARGET_FILE:stepcast>")
add_dependencies(stepcast-sizes-bench stepcast)
add_custom_target(all-benchmarks DEPENDS stepcast-bench stepcast-sizes-bench)

add_executable(stepcast-fit-operators fit_operators.cpp)
target_link_libraries(stepcast-fit-operators PRIVATE stepcast::sim)

add_executable(stepcast-fit-transformer fit_transformer.cpp)
target_link_libraries(stepcast-fit-transformer PRIVATE stepcast::sim)

add_executable(stepcast-fit-cards fit_cards.cpp)
target_link_libraries(stepcast-fit-cards PRIVATE stepcast::model)

if(STEPCAST_GUI)
  add_executable(stepcast-gui-bench frames.cpp)
  target_link_libraries(stepcast-gui-bench PRIVATE stepcast::gui)
  target_compile_definitions(stepcast-gui-bench PRIVATE
    STEPCAST_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
    STEPCAST_FONT_DIR="${STEPCAST_DATA_DIR}/fonts")
  add_dependencies(all-benchmarks stepcast-gui-bench)
endif()

if(TARGET stepcast_backend)
  add_executable(stepcast-training-log training_log.cpp)
  target_link_libraries(stepcast-training-log PRIVATE stepcast::backend)
endif()
