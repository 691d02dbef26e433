#pragma once

// The changes that a workload has options for: all but host and kernel.

#include <vector>

#include "sim/what_if/subject.hpp"

namespace stepcast {

// Sets the options of each change that applies, and lowers the workload again.
std::vector<Effect> set_options(const Changes& changes, Scenario& scenario);

// The same, for a command that has nowhere to report effects: a change that has no option, or that
// cannot apply, is an InputError.
void set_as_options(const Changes& changes, Scenario& scenario);

}  // namespace stepcast
