#include "sim/session/traced_memory.hpp"

#include "sim/session/memory_fit.hpp"

namespace stepcast {
namespace {

constexpr double usual_reserve =
    1.1;  // over what is allocated: the median in configs/validation/jobs/h200.csv

// What ranks share out comes off the blocks that last, the optimizer's state first.
void add_lasting(Bytes more, Allocations& allocations) {
  allocations.mark_as_changed();
  if (more.value > 0) allocations.blocks.push_back({more, MemoryPart::other});
  for (const MemoryPart part :
       {MemoryPart::optimizer_state, MemoryPart::weights, MemoryPart::gradients}) {
    for (Allocations::Block& block : allocations.blocks) {
      if (block.part != part || more.value >= 0) continue;
      const Bytes less = std::min(block.size, more * -1);
      block.size = block.size - less;
      more += less;
    }
  }
}

}  // namespace

std::optional<TracedMemory> memory_after(const Job& job, const Gpu& recorded_on, Program& changed,
                                         const Gpu& gpu, Bytes more) {
  if (!job.program.allocations || !changed.allocations) return std::nullopt;
  const Allocations& before = *job.program.allocations;
  Allocations after = std::move(*changed.allocations);
  changed.allocations.reset();
  const bool is_recorded = before.basis == Allocations::Basis::events;

  const Bytes as_recorded = before.peak();
  Bytes reserved =
      is_recorded ? std::max(before.reserved, as_recorded) : as_recorded * usual_reserve;
  // A real job did fit, and its allocator would have given up its cache to do so.
  if (!job.is_modelled)
    reserved = std::min(reserved,
                        std::max(usable_memory(recorded_on), is_recorded ? as_recorded : Bytes{}));

  if (more.value != 0) add_lasting(more, after);
  const Bytes room = as_recorded + (usable_memory(gpu) - reserved) / usual_reserve;
  TracedMemory memory{profile_of(after, changed, room)};
  memory.reserved = std::max(reserved + (memory.peak() - as_recorded) * usual_reserve,
                             std::min(memory.peak(), reserved));
  memory.reserved = {std::round(memory.reserved.value)};
  memory.basis = after.basis;
  return memory;
}

}  // namespace stepcast
