find_package(inja REQUIRED)

# The page's template, style and script are built in, so that it needs no files beside it.
foreach(kind html css js)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS page/page.${kind})
  file(READ page/page.${kind} page_${kind})
endforeach()
configure_file(page/render.cpp.in render.cpp @ONLY)

stepcast_library(report)
stepcast_unit(stepcast_report . terminal)
stepcast_unit(stepcast_report page)
target_sources(stepcast_report PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/render.cpp)
set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/render.cpp PROPERTIES COMPILE_OPTIONS -Og)
target_link_libraries(stepcast_report PUBLIC stepcast::sim PRIVATE pantor::inja)
