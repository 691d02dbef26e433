#pragma once

#include "sim/ir/program.hpp"

namespace stepcast {

// From what autograd usually keeps of each operator's tensors. None without shapes.
std::optional<Allocations> estimated_allocations(const Program& program);

// The most that the activations take by that estimate.
Bytes estimated_activations(const Program& program);

}  // namespace stepcast
