# Sets STEPCAST_HAS_CUDA. Without a suitable toolkit, everything but the backend still builds.

set(STEPCAST_HAS_CUDA OFF)
set(STEPCAST_NO_CUDA_REASON "STEPCAST_CUDA is off")

if(STEPCAST_CUDA)
  # Machine code for every major architecture from sm_80 on, and PTX for those yet to come.
  # -DCMAKE_CUDA_ARCHITECTURES=native builds for the local card alone.
  if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
    set(choose_architectures ON)
  endif()

  include(CheckLanguage)
  check_language(CUDA)
  if(CMAKE_CUDA_COMPILER)
    # With several toolkits installed, the libraries must be this compiler's.
    set(CUDAToolkit_NVCC_EXECUTABLE ${CMAKE_CUDA_COMPILER} CACHE FILEPATH "")
    file(REAL_PATH ${CMAKE_CUDA_COMPILER} nvcc)
    cmake_path(GET nvcc PARENT_PATH beside_nvcc)
    find_library(CUDA_CUDART cudart NO_DEFAULT_PATH
                 PATHS ${beside_nvcc}/../lib64 ${beside_nvcc}/../targets/*/lib)
  endif()
  find_package(CUDAToolkit QUIET)
  if(NOT CUDAToolkit_FOUND)
    set(STEPCAST_NO_CUDA_REASON "no CUDA Toolkit was found (put its nvcc on PATH)")
  elseif(CUDAToolkit_VERSION VERSION_LESS 12.8)  # the first whose runtime loads generated code
    set(STEPCAST_NO_CUDA_REASON "CUDA ${CUDAToolkit_VERSION} is older than 12.8")
  elseif(NOT CMAKE_CUDA_COMPILER)
    set(STEPCAST_NO_CUDA_REASON
        "nvcc ${CUDAToolkit_VERSION} does not work with its host compiler (set CUDAHOSTCXX)")
  elseif(NOT TARGET CUDA::cublasLt OR NOT TARGET CUDA::cupti OR NOT TARGET CUDA::nvrtc OR NOT TARGET CUDA::nvtx3)
    set(STEPCAST_NO_CUDA_REASON "the CUDA Toolkit lacks cuBLASLt, CUPTI, NVRTC or NVTX")
  else()
    set(STEPCAST_HAS_CUDA ON)
  endif()
endif()

if(NOT STEPCAST_HAS_CUDA)
  message(NOTICE "stepcast: building without stepcast-cuda (measure): ${STEPCAST_NO_CUDA_REASON}")
  return()
endif()

if(choose_architectures)
  execute_process(COMMAND ${CMAKE_CUDA_COMPILER} --list-gpu-code OUTPUT_VARIABLE known)
  string(REGEX MATCHALL "[0-9]+" known "${known}")
  list(FILTER known INCLUDE REGEX "^([89]|[1-9][0-9])0$")
  list(SORT known COMPARE NATURAL)
  list(POP_BACK known newest)
  list(TRANSFORM known APPEND -real)
  set(CMAKE_CUDA_ARCHITECTURES ${known} ${newest} CACHE STRING "GPUs to build for")
endif()
set(CMAKE_CUDA_STANDARD 20)
enable_language(CUDA)

# Hopper's fastest Tensor Core instructions are in sm_90a alone, which every such GPU runs.
foreach(group IN ITEMS native all all-major)
  if(CMAKE_CUDA_ARCHITECTURES STREQUAL group)
    string(MAKE_C_IDENTIFIER ${group} group)
    string(TOUPPER ${group} group)
    if(CMAKE_CUDA_ARCHITECTURES_${group} MATCHES "^[0-9]")
      set(CMAKE_CUDA_ARCHITECTURES ${CMAKE_CUDA_ARCHITECTURES_${group}})
    endif()
  endif()
endforeach()
if("90" IN_LIST CMAKE_CUDA_ARCHITECTURES)
  list(APPEND CMAKE_CUDA_ARCHITECTURES 90-virtual)
endif()
list(TRANSFORM CMAKE_CUDA_ARCHITECTURES REPLACE "^90(-real)?$" 90a-real)
