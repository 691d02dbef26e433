#pragma once

// Large GEMMs take in the kernel that reads their product.

#include "model/ops/fused_gemm.hpp"
#include "sim/passes/framework.hpp"

namespace stepcast::fusion {

// The kernel has one size of tile, and does not split k. With fewer pairs of tiles than this, about
// two waves, the library's kernel and a second one are faster.
constexpr std::int64_t least_fused_pairs = 128;

// Both as one launch, if the first is a GEMM and a kernel can compute that. The epilogue's first
// read is the GEMM's product.
std::optional<Command> with_epilogue(const Command& first, const Launch& epilogue,
                                     FusedGemm::Epilogue work, bool stores_product);

// A chain of elementwise parts, with any biases' gradients, joins the GEMM that it waits for.
Merges find_chains_after_gemms(const Program& program,
                               std::int64_t least_pairs = least_fused_pairs);

}  // namespace stepcast::fusion
