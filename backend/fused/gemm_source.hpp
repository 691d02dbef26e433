#pragma once

#include <string>

#include "model/ops/fused_gemm.hpp"

namespace stepcast {

// Two groups that multiply, the epilogue's warps, and one that starts copies.
constexpr int fused_gemm_threads = (8 + epilogue_warps + 1) * 32;
constexpr int fused_gemm_shared_bytes = 209 << 10;

// CUDA source for a kernel named "fused", for clusters of two blocks. It takes the tensor maps of A
// and B; m, n and k; the bias, both scales and the addend, or nulls; room for the shares of any
// sums; and then the Op's other reads and its writes. No size is a part of it.
std::string source_of(const FusedGemm& work);

}  // namespace stepcast
