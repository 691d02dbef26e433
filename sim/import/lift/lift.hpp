#pragma once

#include "model/machine/gpu.hpp"
#include "model/pytorch/constants.hpp"
#include "sim/import/lift/extent.hpp"
#include "sim/import/trace.hpp"
#include "sim/ir/allocations.hpp"

namespace stepcast {

struct LiftedCollective : TracedCollective {
  Interval recorded;  // by the recording machine's clock
  int origin{};       // of its command
};

// A Program that was lifted from a trace.
struct Job {
  Program program;
  Nanoseconds usual_launch;  // a call's CPU time
  Nanoseconds usual_gap;     // between kernels that are queued
  Nanoseconds unexplained;   // that GPU work waited for something that the trace does not show
  std::vector<LiftedCollective> collectives;  // in the order of their calls
  bool is_modelled = false;                   // its times are of no real GPU
};

// Writes what the threads did as a Program, which holds durations and dependencies and no
// timestamps. A step has the profiler's overhead taken out, and a whole trace keeps it.
Job lift(const Trace& trace, const Dependencies& dependencies, const Extent& extent, const Gpu& gpu,
         const PyTorchConstants& constants);

// Gives each launch the Op that it most likely computed on that GPU and its tensors, and fills in
// the rest of its Origin. An Origin's invocation is its operator's scope in the trace.
void recover_ops(Program& program, const Trace& trace, const Gpu& gpu);

}  // namespace stepcast
