#pragma once

#include <string_view>
#include <vector>

#include "sim/import/faults.hpp"
#include "sim/import/trace.hpp"

namespace stepcast {

inline bool is_step_mark(std::string_view name) { return name.starts_with("ProfilerStep#"); }

// Sorts the scopes, makes those of each thread nest, and gives each scope its parent and each call
// its scope. The trace's events must be in order.
void nest_scopes(Trace& trace, FaultCounts& faults);

}  // namespace stepcast
