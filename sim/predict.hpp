#pragma once

#include "model/machine/machine.hpp"
#include "sim/analysis/breakdown.hpp"
#include "sim/engine/launch_costs.hpp"
#include "sim/ir/capture.hpp"
#include "sim/ir/cycles.hpp"
#include "sim/ir/memory_plan.hpp"

namespace stepcast {

// A program's steady state on a machine, with no profiler attached.
struct Prediction {
  Timeline timeline;
  Breakdown breakdown;
  LaunchCosts costs;  // by command of the flattened cycle
  // The step's likely range: with the GPU and the host both off by their stated uncertainty.
  Seconds step_low;
  Seconds step_high;
  Bytes peak_memory;
  MemoryParts memory_parts;
  std::int64_t parameters{};
  std::optional<int> steps_after_nan;  // that still update the weights, where there is a check

  StepTime step() const { return {breakdown.step, step_low, step_high}; }
};

// Where the blocks of each kernel with load imbalance would run, in the cycle's first step.
std::vector<KernelBlocks> predict_blocks(const Program& program, const Gpu& gpu);

// It takes no measurement, so it cannot lean on the one that it will be judged by.
Prediction predict(const Program& program, const Machine& machine);

}  // namespace stepcast
