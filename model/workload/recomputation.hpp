#pragma once

#include "model/workload/layer_parts.hpp"

namespace stepcast {

// `body` is the forward pass that the builder holds from operation `first` on. The result keeps
// none of its activations: its backward pass starts by computing again those that it reads.
// `depth` counts the recomputed passes that it lies within.
Forward recomputed(StepBuilder& builder, std::size_t first, int depth, Forward body);

}  // namespace stepcast
