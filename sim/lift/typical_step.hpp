#pragma once

#include "sim/analysis/comparison.hpp"
#include "sim/import/steps.hpp"
#include "sim/lift/dependencies.hpp"
#include "sim/lift/job.hpp"

namespace stepcast {

// The median, the shortest and the longest, as the host had them.
StepTime spread_of(const TracedSteps& steps);

// Those with the commonest count of kernels: a step that logs or evaluates is not typical. In a
// trace that is cut short, those with the most, since they have lost the least.
std::vector<TracedStep> usual_steps(std::vector<TracedStep> steps, bool is_cut_short);

// The median by the time that the CPU worked, which leaves out its waits for room in the queue.
TracedStep typical_of(const std::vector<TracedStep>& steps, const Trace& trace,
                      const Dependencies& dependencies);

// A GPU's clock drifts from step to step, so the typical step's kernels take the median total.
void take_median_kernel_time(const std::vector<TracedStep>& steps, const TracedStep& typical,
                             Job& job);

}  // namespace stepcast
