#pragma once

#include "sim/ir/program.hpp"

namespace stepcast {

using LayerLaunches = std::span<const Command* const>;

// A trace need not name its modules, so a model's layers are found as runs of operators that
// repeat, each with a GEMM or a convolution in it.
std::vector<LayerLaunches> repeated_layers(std::span<const Command* const> forward,
                                           const Program& program);

}  // namespace stepcast
