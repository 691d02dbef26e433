#pragma once

#include <string>

#include "model/fused.hpp"
#include "model/op.hpp"
#include "model/ops/fused.hpp"

namespace stepcast {

// The device code of generated kernels, and what a GEMM and an update add to it.
extern const char* const fused_library;
extern const char* const gemm_library;
extern const char* const updates_library;

// The first of those, after the constants that it takes.
std::string library_for(const RowLayout& layout, DType dtype);

// CUDA source for a kernel named "fused". It takes the matrix's elements, room for the blocks'
// shares of any sums, a counter at zero, and then the Op's reads and writes. The number of rows is
// no part of it, so one kernel serves every batch.
std::string source_of(const Fused& work, DType dtype);

}  // namespace stepcast
