#pragma once

#include "model/machine/gpu.hpp"
#include "sim/import/trace.hpp"
#include "sim/lift/job.hpp"

namespace stepcast {

// Gives each of the job's launches the Op that it most likely computed on that GPU, and fills in
// the rest of its Origin. An Origin's invocation is its operator's scope in the trace.
void recover_ops(Job& job, const Trace& trace, const Gpu& gpu);

}  // namespace stepcast
