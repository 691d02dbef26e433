#pragma once

#include <vector>

#include "model/ranges.hpp"
#include "sim/ir/program.hpp"

namespace stepcast {

std::string_view label_of(MemoryPart part);

// What each stream holds for cuBLASLt, and for the partial sums of our own kernels.
constexpr Bytes stream_workspace = mebibytes(36) + Bytes{8192};

// The driver gives out whole pages. Small allocations, such as tables of tensors, share one.
constexpr Bytes device_page = mebibytes(2);

// Where each device storage lies in one allocation. The backend allocates exactly this, and the
// streams' workspace.
struct MemoryPlan {
  std::vector<Bytes> offsets;  // by storage; zero for those on the host
  Bytes total;                 // of that allocation
  MemoryParts parts;           // of the peak
  // By command of the flattened cycle: the activations that are alive while it runs, in the first
  // step.
  std::vector<Bytes> alive;

  // With the workspace, in whole pages.
  Bytes peak() const { return sum_of(parts.values); }
};

// An activation takes over the place of a dead one of its size, as a caching allocator would.
// That is safe because one stream uses all activations, in the cycle's order.
MemoryPlan plan_memory(const Program& program);

}  // namespace stepcast
