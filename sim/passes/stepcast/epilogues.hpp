#pragma once

// Large GEMMs take in the kernel that reads their product.

#include "sim/ir/rewriter.hpp"
#include "sim/passes/framework.hpp"

namespace stepcast::fusion {

// The kernel has one size of tile, and does not split k. With fewer pairs of tiles than this, about
// two waves, the library's kernel and a second one are faster.
constexpr std::int64_t least_fused_pairs = 128;

// A chain of elementwise parts, with any biases' gradients, joins the GEMM that it waits for.
Merges find_chains_after_gemms(const Program& program,
                               std::int64_t least_pairs = least_fused_pairs);

// A weight's update joins the GEMM that gives its gradient, if nothing else reads that gradient.
// Unless an embedding shares it, the gradient then takes no memory.
void update_in_gemms(Rewriter& rewriter, std::int64_t least_pairs = least_fused_pairs);

}  // namespace stepcast::fusion
