#include "sim/import/lift/recorded_allocations.hpp"

#include <map>
#include <set>

#include "model/ops/gemm.hpp"
#include "sim/ir/model_sizes.hpp"

namespace stepcast {
namespace {

// Tells what a block holds by its size, and by the command that it was made for.
class BlockSorter {
 public:
  explicit BlockSorter(const Program& program)
      : program_(program), commands_(program.origins.size()) {
    for (const Command& command : flattened(program.cycle)) {
      if (command.origin != no_id) commands_[command.origin] = &command;
    }
    std::vector<double> counts = mapped(program.gradients, &Gradient::elements);
    for (const Tensor& tensor : program.tensors) {
      if (tensor.role == Role::weight) counts.push_back(real(tensor.elements()));
    }
    for (const double elements : counts) {
      for (const DType dtype : {DType::bf16, DType::fp32})
        of_weights_.insert(size_of(dtype) * elements);
    }
  }

  MemoryPart part_of(Bytes size, int owner) const {
    const Command* command = commands_[owner];
    if (command == nullptr || command->phase == Phase::optimizer) return MemoryPart::other;
    const auto weight = of_weights_.upper_bound(size);
    const bool is_of_weights = weight != of_weights_.begin() &&
                               could_hold(size, *std::prev(weight)) &&
                               !makes_activation(*command, size);
    if (!is_of_weights && program_.origins[owner].grows_with_batch) return MemoryPart::activations;
    return command->phase == Phase::backward ? MemoryPart::gradients : MemoryPart::weights;
  }

 private:
  // The allocator rounds a size up, and does not split a large block for a small rest.
  static bool could_hold(Bytes block, Bytes tensor) {
    return tensor <= block && block - tensor <= (tensor > mebibytes(1) ? mebibytes(1) : Bytes{511});
  }

  // One may be just as large as a weight.
  bool makes_activation(const Command& command, Bytes size) const {
    if (!is_launch(command) || computes_weight_gradient(command)) return false;
    const Origin& origin = program_.origin_of(command);
    const bool is_of_layer = work_of<Gemm>(command) != nullptr ||
                             origin.op.ends_with("_backward") ||
                             (command.phase != Phase::backward && !is_cast(origin));
    return std::ranges::any_of(launch_of(command).writes, [&](TensorId id) {
      const Tensor& result = program_.tensors[id];
      return could_hold(size, result.size()) && (result.role == Role::activation || is_of_layer);
    });
  }

  const Program& program_;
  std::vector<const Command*> commands_;  // by origin
  std::set<Bytes> of_weights_;
};

// By origin, when its operator or any before it last ended.
std::vector<Nanoseconds> operator_ends(const Trace& trace, const Program& program) {
  Nanoseconds end;
  return mapped(program.origins, [&](const Origin& origin) {
    return end = origin.invocation != no_id ? std::max(end, trace.scopes[origin.invocation].end)
                                            : end;
  });
}

void add_lasting_blocks(Bytes size, const Program& program, Allocations& allocations) {
  const ModelSizes model = model_sizes(program);
  for (const auto& [part, most] : {std::pair(MemoryPart::weights, model.trained + model.frozen),
                                   std::pair(MemoryPart::optimizer_state, model.optimizer_state),
                                   std::pair(MemoryPart::other, size)}) {
    allocations.blocks.push_back({std::min(size, most), part});
    size = size - allocations.blocks.back().size;
  }
}

}  // namespace

std::optional<Allocations> recorded_allocations(const Trace& trace, const Extent& extent,
                                                const Program& program) {
  if (trace.memory.empty() || program.origins.empty() || extent.threads.empty())
    return std::nullopt;
  const std::int64_t process = trace.places[extent.threads.front()].process;
  const std::vector<Nanoseconds> ends = operator_ends(trace, program);
  const BlockSorter sorter(program);

  Allocations allocations;
  std::optional<Bytes> lasting;
  std::map<std::int64_t, int> alive;  // by address
  for (const MemoryEvent& event : trace.memory) {
    if (event.time < extent.window.start || event.time >= extent.window.end ||
        event.process != process || event.device != extent.device)
      continue;
    lasting = lasting.value_or(event.allocated - event.change);
    allocations.reserved = std::max(allocations.reserved, event.reserved);
    const auto moment = static_cast<int>(
        std::ranges::lower_bound(ends.begin(), ends.end() - 1, event.time) - ends.begin());
    auto block = static_cast<int>(allocations.blocks.size());
    if (event.change.value >= 0) {
      allocations.blocks.push_back({event.change, sorter.part_of(event.change, moment), moment});
      alive[event.address] = block;
    } else if (const auto made = alive.extract(event.address)) {
      block = made.mapped();
    } else {
      allocations.blocks.push_back({event.change * -1, MemoryPart::other});
      *lasting += event.change;
    }
    allocations.turns.push_back({moment, block, event.change.value < 0});
  }
  if (!lasting) return std::nullopt;
  add_lasting_blocks(std::max(*lasting, Bytes{}), program, allocations);
  return allocations;
}

}  // namespace stepcast
