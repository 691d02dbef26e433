#pragma once

// What a change asks of the machine, whatever the kind of input.

#include "model/machine/machine.hpp"
#include "sim/passes/evidence.hpp"

namespace stepcast {

// The host with a CPU that is so many times as fast. The link to the GPU stays as it is.
Host with_faster_cpu(Host host, double factor);

// The refusal of a precision that the GPU has no Tensor Cores for, if it has none.
std::optional<Effect> refusal_of(DType precision, const Gpu& gpu);

// A caveat for each type that the program computes in, and that the GPU has no Tensor Cores for.
std::vector<std::string> missing_types(const Program& program, const Gpu& gpu);

}  // namespace stepcast
