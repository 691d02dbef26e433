#pragma once

#include <span>
#include <string>

#include "model/ops/fused_gemm.hpp"

namespace stepcast {

// Two groups that multiply, the epilogue's warps, and one that starts copies.
constexpr int fused_gemm_threads = (8 + epilogue_warps + 1) * 32;
constexpr int fused_gemm_shared_bytes = 209 << 10;

// CUDA source for a kernel named "fused", for clusters of two blocks. It takes two arrays, with an
// entry for each member: the Gemm of gemm.cuh; and pointers to room for the shares of any sums, to
// the member's other reads, and to its writes. No size is a part of it.
std::string source_of(std::span<const FusedGemm> members);

}  // namespace stepcast
