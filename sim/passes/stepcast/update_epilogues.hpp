#pragma once

#include "sim/ir/rewriter.hpp"
#include "sim/passes/stepcast/epilogues.hpp"

namespace stepcast::fusion {

// Below these, updates stay apart.
struct LeastUpdates {
  std::int64_t pairs = least_fused_pairs;  // in a group
  std::int64_t side = fused_tile_columns;  // of a weight, or its tiles would be mostly empty
};

// A weight's update joins the GEMM that gives its gradient, if nothing else reads that gradient.
// Unless an embedding shares it, the gradient then takes no memory. Nothing waits for such a GEMM,
// so several of them run as one kernel.
void update_in_gemms(Rewriter& rewriter, LeastUpdates least = {});

}  // namespace stepcast::fusion
