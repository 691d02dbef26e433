#pragma once

#include "model/machine/machine.hpp"
#include "sim/import/trace.hpp"

namespace stepcast {

// The preset of that name, or else the nearest one, resized and marked as a guess.
Gpu gpu_of(const TracedDevice& device);

// The machine of a trace's device. Its host is the default one, but for the cost of a launch.
Machine recorded_machine(const Trace& trace, int device, Nanoseconds usual_launch);

}  // namespace stepcast
