#pragma once

#include "sim/session/subject.hpp"

namespace stepcast {

// What is allocated from one kernel's start until the next one's.
struct MemoryLevelAt {
  Seconds start;  // within the step
  Seconds end;
  MemoryParts parts;
  int command{};  // of the forecast's cycle

  Bytes total() const { return sum_of(parts.values); }
};

// Over one step, in order. There are none for a trace that does not show its memory.
std::vector<MemoryLevelAt> memory_levels(const Forecast& forecast);

}  // namespace stepcast
