#pragma once

#include <span>

#include "sim/ir/allocations.hpp"
#include "sim/ir/memory_plan.hpp"

namespace stepcast {

// The blocks of one part that one operator made at one place.
struct MemoryHolder {
  std::string module;
  std::string source;
  std::string op;  // empty for what the step begins with
  MemoryPart part{};
  int blocks{};
  Bytes size;
};

// The largest first.
std::vector<MemoryHolder> holders_of(std::span<const Allocations::Block> blocks,
                                     const Program& program);

// A traced job's memory over its cycle.
struct MemoryProfile {
  MemoryParts parts;                  // at the peak
  std::vector<MemoryHolder> holders;  // then
  std::vector<MemoryParts> levels;    // by moment: when the most is allocated up to its kernel
  double largest_batch{};             // that leaves it within the room, as a multiple of this one

  Bytes peak() const { return sum_of(parts.values); }
};

MemoryProfile profile_of(const Allocations& allocations, const Program& program, Bytes room);

}  // namespace stepcast
