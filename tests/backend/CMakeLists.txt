stepcast_tests(backend
  SOURCES
    assemble_test.cpp
    cpu_ops_test.cpp
    dataset_test.cpp
    generator_test.cpp
    kernels_test.cpp
    local_gpu_test.cpp
    measure_test.cpp
    training_test.cpp
  LIBRARIES stepcast::backend stepcast::reference
  # They time the GPU, and count its free memory.
  PROPERTIES RESOURCE_LOCK gpu)
