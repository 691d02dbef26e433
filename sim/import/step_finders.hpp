#pragma once

// The ways in which find_steps divides a host's time. They leave the steps' kernels uncounted.

#include <optional>
#include <string>
#include <vector>

#include "sim/import/steps.hpp"

namespace stepcast {

// `chosen` has the process and the device, and gets the steps, their source and a note.
// `work` is that device's GPU work from that process's calls, in the order of the calls.

// From the profiler's marks, or else from a range of the program's own. False if there are none.
bool find_marked_steps(const Trace& trace, const std::vector<EventId>& work, TracedSteps& chosen);

// From the order of the calls: `count` steps if it is given, or else as many as repeat, or else
// one.
void find_unmarked_steps(const Trace& trace, const std::vector<EventId>& work,
                         std::optional<int> count, const std::string& file, TracedSteps& chosen);

// Throws an InputError at `file` if there is no such step.
void keep_only_step(int number, TracedSteps& chosen, const std::string& file);

}  // namespace stepcast
