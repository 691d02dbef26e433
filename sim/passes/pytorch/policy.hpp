#pragma once

#include "sim/passes/framework.hpp"

namespace stepcast {

// What torch.compile's Inductor fuses.
Merges find_inductor_groups(const Program& program, const PyTorchConstants& constants);

// What torch.compile does to a job beside fusing it.
void add_compiler_effects(Rewriter& rewriter, const Framework& framework, Evidence& evidence);

// The loops that _foreach_ operators replace.
Merges find_foreach_loops(const Program& program, const PyTorchConstants& constants);

// The first launch, with the tensors of them all: it reads what none of them writes.
Command with_all_operands(std::span<const Command* const> launches, const Program& program);

}  // namespace stepcast
