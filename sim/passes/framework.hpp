#pragma once

#include <functional>

#include "model/machine/host.hpp"
#include "model/pytorch/constants.hpp"
#include "sim/ir/rewriter.hpp"
#include "sim/passes/evidence.hpp"

namespace stepcast {

// Launches that become one, in the place of the first.
struct Merge {
  std::vector<const Command*> launches;
  Command merged;
  std::optional<Origin> origin;  // of a traced job's new kernel
};

struct Merges {
  std::vector<Merge> merges;
  std::vector<std::string> breaks;  // where a chain ends early, and why
  std::optional<Obstacle> obstacle;
};

using FindMerges = std::function<Merges(const Program&)>;

// What differs between frameworks. Each pass is written once, and asks this.
struct Framework {
  // In the order in which they run. Each sees what those before it have merged.
  std::vector<FindMerges> fusions;
  std::vector<FindMerges> loops;
  // What else its compiler does to a job.
  std::function<void(Rewriter&, const Framework&, Evidence&)> after_fusing;

  // Each batch then gets fresh memory. Without one, copies that run ahead need double buffers.
  bool has_caching_allocator = false;
  // A result that is no longer waited for is still copied, which stands for keeping it.
  bool keeps_unread_results = false;

  // Of a launch's dispatch, what remains in compiled code, and what a graph's launch takes.
  double compiled_dispatch_share = 1;
  Share compiled_uncertainty;
  double graph_dispatch_share = 1;

  // What a new call costs in a traced job. Elsewhere these are zero, and the host's parameters
  // count.
  Nanoseconds usual_launch;
  Nanoseconds usual_gap;
  Nanoseconds copy_gap;
  PyTorchConstants constants;
};

// stepcast's own backend, with the loops that the workload merges.
Framework stepcast_framework(const Workload& workload);

Framework pytorch_framework(const PyTorchConstants& constants, Nanoseconds usual_launch,
                            Nanoseconds usual_gap, const Host& host);

}  // namespace stepcast
