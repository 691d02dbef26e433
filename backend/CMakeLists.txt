find_package(Eigen3 REQUIRED)
find_package(Threads REQUIRED)

# The device code of generated kernels is built in as text, for NVRTC.
function(read_device_code result)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${ARGN})
  set(all "")
  foreach(file IN LISTS ARGN)
    file(READ ${file} text)
    string(REGEX REPLACE "#(pragma once|include)[^\n]*" "" text "${text}")
    string(APPEND all "${text}")
  endforeach()
  set(${result} "${all}" PARENT_SCOPE)
endfunction()
read_device_code(fused_library kernels/functions.cuh fused/rows.cuh fused/parts.cuh fused/sums.cuh)
read_device_code(gemm_library kernels/warp_group.cuh fused/copy_engine.cuh fused/gemm.cuh
  fused/epilogue.cuh)
read_device_code(updates_library kernels/adamw.cuh fused/updates.cuh)
configure_file(fused/library.cpp.in fused_library.cpp @ONLY)

stepcast_library(backend . calibrate)
stepcast_unit(stepcast_backend cuda fused trace)
target_sources(stepcast_backend PRIVATE ${STEPCAST_KERNELS} ${CMAKE_CURRENT_BINARY_DIR}/fused_library.cpp)
target_link_libraries(stepcast_backend
  PUBLIC stepcast::sim CUDA::cudart_static CUDA::cublasLt
  PRIVATE CUDA::cupti CUDA::nvrtc CUDA::nvtx3 Eigen3::Eigen Threads::Threads)
# nvcc puts parentheses of its own around pointers to members.
target_compile_options(stepcast_backend PRIVATE
  "$<$<COMPILE_LANGUAGE:CUDA>:-lineinfo;-Xcompiler=-Wall,-Wextra,-Wno-missing-field-initializers,-Wno-parentheses>")
