#pragma once

// What a trace shows of autograd's work.

#include "sim/import/lift/extent.hpp"
#include "sim/ir/program.hpp"

namespace stepcast {

// By thread, whether it is autograd's. With no operators recorded, any but the first is taken to
// be.
std::vector<bool> autograd_threads(const Trace& trace, const Extent& extent);

// Of the parameters, as they are accumulated.
std::vector<Gradient> gradients_in(const Trace& trace, const Extent& extent);

}  // namespace stepcast
