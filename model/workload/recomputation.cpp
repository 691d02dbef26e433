#include "model/workload/recomputation.hpp"

#include <algorithm>
#include <ranges>
#include <span>

namespace stepcast {
namespace {

// The operations of `forward` that lead to something that `backward` reads, in order.
std::vector<Operation> needed_of(std::span<const Operation> forward,
                                 std::span<const Operation> backward) {
  std::set<TensorId> wanted;
  for (const Operation& operation : backward)
    wanted.insert(operation.reads.begin(), operation.reads.end());
  std::vector<Operation> needed;
  for (const Operation& operation : std::views::reverse(forward)) {
    if (std::ranges::none_of(operation.writes, [&](TensorId id) { return wanted.contains(id); }))
      continue;
    wanted.insert(operation.reads.begin(), operation.reads.end());
    needed.push_back(operation);
  }
  std::ranges::reverse(needed);
  return needed;
}

// Puts the repeats before the backward pass that starts at `start`, and has it read their results.
// `mark` tells their names from those of any other repeat of the same operations.
void insert_repeats(std::vector<Operation> repeats, std::size_t start, const std::string& mark,
                    TrainingStep& step) {
  std::map<TensorId, TensorId> recomputed;
  for (Operation& repeat : repeats) {
    repeat.name += mark;
    repeat.phase = Phase::backward;
    for (TensorId& id : repeat.writes) {
      Tensor again = step.tensors[id];
      if (again.role != Role::activation) continue;  // an fp8 scale lasts from step to step
      again.name += mark;
      id = recomputed[id] = static_cast<TensorId>(step.tensors.size());
      step.tensors.push_back(std::move(again));
    }
  }
  step.operations.insert(step.operations.begin() + static_cast<std::ptrdiff_t>(start),
                         repeats.begin(), repeats.end());
  for (Operation& operation : std::span(step.operations).subspan(start)) {
    for (TensorId& id : operation.reads) {
      if (const auto again = recomputed.find(id); again != recomputed.end()) id = again->second;
    }
  }
}

}  // namespace

Forward recomputed(StepBuilder& builder, std::size_t first, int depth, Forward body) {
  const std::size_t count = builder.step.operations.size() - first;
  const Activation output = body.output;
  auto add_backward = [=, &step = builder.step, body = std::move(body)](TensorId dy) {
    const std::size_t start = step.operations.size();
    const Gradient dx = body.add_backward(dy);
    const std::span<const Operation> all = step.operations;
    insert_repeats(needed_of(all.subspan(first, count), all.subspan(start)), start,
                   recomputed_mark + (depth == 0 ? "" : std::to_string(depth + 1)), step);
    return dx;
  };
  return {.output = output, .add_backward = std::move(add_backward)};
}

}  // namespace stepcast
