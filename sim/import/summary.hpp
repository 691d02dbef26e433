#pragma once

#include <cstdint>
#include <vector>

#include "sim/import/trace.hpp"

namespace stepcast {

struct KernelTotal {
  NameId name{};
  std::int64_t count{};
  Nanoseconds time;
};

// What a whole trace holds, on all its devices.
struct TraceSummary {
  std::int64_t calls{};
  std::int64_t kernels{};
  std::int64_t copies{};
  std::int64_t memsets{};
  Nanoseconds kernel_time;           // the sum of their durations
  Nanoseconds gpu_busy;              // with anything running on any device
  Nanoseconds gpu_span;              // from the start of the first work to the end of the last
  std::vector<KernelTotal> by_name;  // the most time first

  std::vector<std::int64_t> processes;
  bool has_operators = false;
  bool has_shapes = false;
  bool has_stacks = false;
  bool has_sync_records = false;
};

TraceSummary summarize(const Trace& trace);

}  // namespace stepcast
