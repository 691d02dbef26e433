#pragma once

#include <string>
#include <vector>

#include "model/machine/gpu.hpp"
#include "sim/program.hpp"

namespace stepcast {

// A caveat for each type that the program computes in, and that the GPU has no Tensor Cores for.
std::vector<std::string> missing_types(const Program& program, const Gpu& gpu);

}  // namespace stepcast
