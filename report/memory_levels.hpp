#pragma once

#include "sim/session/subject.hpp"

namespace stepcast {

// The activations that are alive from one kernel's start until the next one's.
struct MemoryLevelAt {
  Seconds start;  // within the step
  Seconds end;
  Bytes alive;
  int command{};  // of the forecast's cycle
};

// Over one step, in order. There are none for a trace that does not show its memory.
std::vector<MemoryLevelAt> memory_levels(const Forecast& forecast);

}  // namespace stepcast
