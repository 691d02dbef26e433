#pragma once

#include <cuda.h>

#include <cstdint>

#include "model/dtype.hpp"

namespace stepcast {

// Lets Hopper's copy engine fetch a row-major matrix in panels of 64 rows and 128 bytes, swizzled
// as the Tensor Cores read them. Its rows must be multiples of 16 bytes.
CUtensorMap tensor_map_of(const void* matrix, std::int64_t rows, std::int64_t columns, DType dtype);

}  // namespace stepcast
