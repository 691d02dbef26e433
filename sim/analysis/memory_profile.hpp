#pragma once

#include "sim/ir/allocations.hpp"
#include "sim/ir/memory_plan.hpp"

namespace stepcast {

// A traced job's memory over its cycle.
struct MemoryProfile {
  // The blocks of one part that one operator made at one place.
  struct Holder {
    std::string module;
    std::string source;
    std::string op;  // empty for what the step begins with
    MemoryPart part{};
    int blocks{};
    Bytes size;
  };

  EnumMap<MemoryPart, Bytes> parts;  // at the peak
  std::vector<Holder> holders;       // then; the largest first
  std::vector<Bytes> levels;         // by moment: the most that is allocated up to its kernel
  double largest_batch{};            // that leaves it within the room, as a multiple of this one

  Bytes peak() const { return sum_of(parts.values); }
};

MemoryProfile profile_of(const Allocations& allocations, const Program& program, Bytes room);

}  // namespace stepcast
