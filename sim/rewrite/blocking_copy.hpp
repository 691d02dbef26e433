#pragma once

#include <vector>

#include "sim/program.hpp"

namespace stepcast {

// A copy, and the sync of its stream that the same thread makes straight after, if it does.
// Both are indices into the cycle.
struct BlockingCopy {
  std::size_t copy{};
  std::optional<std::size_t> sync;
};

std::vector<BlockingCopy> find_copies(const Program& program, Direction direction);

}  // namespace stepcast
