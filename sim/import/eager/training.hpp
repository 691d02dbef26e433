#pragma once

// A config's training step under one of PyTorch's frameworks, with no Python.

#include "model/workload/workload.hpp"
#include "sim/import/trace.hpp"
#include "sim/ir/memory_plan.hpp"

namespace stepcast {

struct PyTorchMemory {
  MemoryParts parts;  // of what is allocated, at its peak
  Bytes reserved;
};

// One stage's step. With no pipeline, there is one stage.
struct PyTorchStep {
  Trace trace;  // as a dry recording of one steady step, with the model's times
  PyTorchMemory memory;
  std::vector<MemoryParts> memory_by_kernel;      // that is allocated as each is launched
  std::vector<Allocations::Block> alive_at_peak;  // each owner is a place among those kernels
  Bytes kept_by_chunk;                            // from its forward pass until its backward pass

  // It holds up to three passes. Of more, the second stands for all between the first and the last.
  struct Pass {
    // Where each chunk's forward pass starts, and then each one's backward pass, from the last.
    std::vector<ScopeId> starts;
    int count = 1;
  };
  std::vector<Pass> passes;
  ScopeId update{};  // where all that follows the last backward pass starts
};

PyTorchStep pytorch_step(const Workload& workload, const Machine& machine, std::int64_t stage = 0);

// For each stage, the first that has the same layers. It has as much work, and no less memory.
std::vector<std::int64_t> like_stages(const Workload& workload);

// On the fullest GPU. Much quicker to find than the step.
PyTorchMemory pytorch_memory(const Workload& workload, const Machine& machine);

// Of the whole model, as it is published.
std::int64_t pytorch_parameters(const Workload& workload);

}  // namespace stepcast
