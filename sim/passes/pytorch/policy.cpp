#include "sim/passes/pytorch/policy.hpp"

#include <set>

namespace stepcast {

Command with_all_operands(std::span<const Command* const> launches, const Program& program) {
  Command merged = *launches.front();
  Launch& all = launch_of(merged);
  all = {.op = all.op, .stream = all.stream};
  std::set<StorageId> read;
  std::set<StorageId> written;
  for (const Command* command : launches) {
    for (const TensorId id : launch_of(*command).reads) {
      const StorageId storage = program.tensors[id].storage;
      if (!written.contains(storage) && read.insert(storage).second) all.reads.push_back(id);
    }
    for (const TensorId id : launch_of(*command).writes) {
      if (written.insert(program.tensors[id].storage).second) all.writes.push_back(id);
    }
  }
  return merged;
}

Framework pytorch_framework(const PyTorchConstants& constants, Nanoseconds usual_launch,
                            Nanoseconds usual_gap, const Host& host) {
  return {.fusions = {[constants](const Program& program) {
            return find_inductor_groups(program, constants);
          }},
          .loops = {[constants](const Program& program) {
            return find_foreach_loops(program, constants);
          }},
          .after_fusing = add_compiler_effects,
          .has_caching_allocator = true,
          .keeps_unread_results = true,
          .compiled_dispatch_share = constants.compiled_dispatch_share,
          .compiled_uncertainty = {0.15},
          .graph_dispatch_share = 0,
          .usual_launch = usual_launch,
          .usual_gap = usual_gap,
          .copy_gap = to_nanoseconds(host.copy_switch),
          .constants = constants};
}

}  // namespace stepcast
