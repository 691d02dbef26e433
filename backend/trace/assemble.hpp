#pragma once

#include "backend/trace/records.hpp"

namespace stepcast {

// Gives each call, and the GPU work that it queued, to the command in whose span the call began.
// Each thread's spans are in order. A graph's work is dealt to its members, each of which takes
// the number of nodes that `graph_nodes` has for its command.
Timeline assemble(const Program& program, const std::vector<CommandSpan>& spans, Records records,
                  const std::vector<int>& graph_nodes = {});

}  // namespace stepcast
