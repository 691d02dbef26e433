#pragma once

#include "sim/import/lift/lift.hpp"
#include "sim/session/subject.hpp"

namespace stepcast {

// Takes the allocations out of the changed program, and adds `more` that lasts the whole step.
// None if the job shows neither memory events nor shapes.
std::optional<TracedMemory> memory_after(const Job& job, const Gpu& recorded_on, Program& changed,
                                         const Gpu& gpu, Bytes more);

}  // namespace stepcast
