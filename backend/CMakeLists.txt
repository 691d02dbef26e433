find_package(Eigen3 REQUIRED)
find_package(Threads REQUIRED)

# The device code of generated kernels is built in as text, for NVRTC.
foreach(file kernels/functions.cuh fused/rows.cuh fused/parts.cuh fused/sums.cuh)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  file(READ ${file} text)
  string(REPLACE "#pragma once" "" text "${text}")
  string(APPEND fused_library "${text}")
endforeach()
configure_file(fused/library.cpp.in fused_library.cpp @ONLY)

stepcast_library(backend
  ${CMAKE_CURRENT_BINARY_DIR}/fused_library.cpp
  actions.cpp
  buffers.cpp
  calibrate/probe_cpu.cpp
  calibrate/probe_gpu.cpp
  calibrate/probe_host.cpp
  calibrate/sweep.cpp
  calibrate/take_readings.cpp
  calibrate/time_ops.cpp
  cpu_ops.cpp
  cuda/device.cpp
  cuda/matmul.cpp
  cuda/resources.cpp
  dataset.cpp
  executor.cpp
  feed.cpp
  fused/compiler.cpp
  fused/generated_kernels.cpp
  fused/source.cpp
  host_values.cpp
  kernels/attention.cu
  kernels/clip.cu
  kernels/column_sum.cu
  kernels/cross_entropy.cu
  kernels/elementwise.cu
  kernels/embedding.cu
  kernels/fill.cu
  kernels/heads.cu
  kernels/layernorm.cu
  kernels/mse.cu
  kernels/probes.cu
  kernels/rmsnorm.cu
  kernels/rotary.cu
  kernels/softmax.cu
  kernels/strided_copy.cu
  kernels/sums.cu
  kernels/update.cu
  local_gpu.cpp
  marks.cpp
  measure.cpp
  op_stream.cpp
  tensor_list.cpp
  trace/assemble.cpp
  trace/tracer.cpp)
target_link_libraries(stepcast_backend
  PUBLIC stepcast::sim CUDA::cudart_static CUDA::cublasLt
  PRIVATE CUDA::cupti CUDA::nvrtc CUDA::nvtx3 Eigen3::Eigen Threads::Threads)
target_compile_options(stepcast_backend PRIVATE
  "$<$<COMPILE_LANGUAGE:CUDA>:-lineinfo;-Xcompiler=-Wall,-Wextra>")
