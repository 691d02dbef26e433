#pragma once

#include "model/machine/gpu.hpp"
#include "sim/lift/extent.hpp"
#include "sim/lift/job.hpp"

namespace stepcast {

// Between a graph's nodes, with no profiler. Measured on an H100 and an H200: 0.05 to 0.25 µs,
// where the kernels' own recorded times are a little longer than they run.
constexpr Nanoseconds gap_in_graph{50};

// Writes what the threads did as a Program, which holds durations and dependencies and no
// timestamps. A step has the profiler's overhead taken out, and a whole trace keeps it.
Job lift(const Trace& trace, const Dependencies& dependencies, const Extent& extent,
         const Gpu& gpu);

}  // namespace stepcast
