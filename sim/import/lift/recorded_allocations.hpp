#pragma once

#include "sim/import/lift/extent.hpp"
#include "sim/ir/allocations.hpp"

namespace stepcast {

// From the trace's memory events, if it has any. The program is the extent's, as it was lifted.
std::optional<Allocations> recorded_allocations(const Trace& trace, const Extent& extent,
                                                const Program& program);

}  // namespace stepcast
