#include <fmt/format.h>

#include "model/ops/attention.hpp"
#include "model/ops/convolution.hpp"
#include "model/ops/gemm.hpp"
#include "model/ops/generic.hpp"
#include "sim/ir/model_sizes.hpp"
#include "sim/passes/footprint.hpp"
#include "sim/passes/passes.hpp"

namespace stepcast {
namespace {

void scale(std::int64_t& size, double factor) {
  size = std::max<std::int64_t>(std::llround(real(size) * factor), 1);
}

Op with_batch(const Command& command, double factor) {
  Op op = launch_of(command).op;
  const auto scaled = [&](auto work, auto size) {
    scale(work.*size, factor);
    return work;
  };
  if (const auto* gemm = op.work.get_if<Gemm>()) {
    // A weight's gradient sums over the batch.
    const auto tokens = computes_weight_gradient(command) ? &Gemm::k : &Gemm::m;
    op.work = scaled(*gemm, gemm->batch > 1 ? &Gemm::batch : tokens);
  } else if (const auto* filter = op.work.get_if<Convolution>()) {
    op.work = scaled(*filter, &Convolution::batch);
  } else if (const auto* attention = op.work.get_if<Attention>()) {
    op.work = scaled(*attention, &Attention::batch);
  } else if (const auto* totals = op.work.get_if<Generic>()) {
    op.work = Generic{totals->flops * factor, totals->read * factor, totals->written * factor};
  }
  return op;
}

// The batch is its first dimension. Where that does not come out whole, the tensor is flattened,
// so that all views of one storage still have as many elements.
void scale_tensor(Tensor& tensor, double factor) {
  const bool is_whole =
      !tensor.shape.empty() && std::fmod(real(tensor.shape.front()) * factor, 1) == 0;
  if (!is_whole) {
    const bool is_broadcast = tensor.stored_elements() < tensor.elements();
    tensor.shape = {tensor.elements()};
    tensor.strides = is_broadcast ? Shape{0} : Shape{};
  }
  scale(tensor.shape.front(), factor);
}

// A streaming kernel's largest tensors have the batch in them, as does a GEMM's result unless it is
// a weight's gradient.
void add_growing_tensors(const Command& command, const Program& program,
                         std::vector<bool>& growing) {
  const Launch& launch = launch_of(command);
  const bool streams = launch.op.work.is<Generic>();
  const std::int64_t largest = footprint_of(command, program).elements;
  for (const auto* operands : {&launch.reads, &launch.writes}) {
    for (const TensorId id : *operands) {
      const Tensor& tensor = program.tensors[id];
      if (streams ? tensor.elements() == largest : tensor.role == Role::activation)
        growing[id] = true;
    }
  }
}

void scale_input(Command& command, double factor, const Program& program,
                 std::vector<bool>& growing) {
  auto& copy = std::get<Copy>(command.action);
  if (direction_of(copy, program) != Direction::to_device) return;
  growing[copy.from] = growing[copy.to] = true;
  if (program.tensors[copy.from].size() < tiny_copy_limit) return;
  if (copy.recorded) copy.recorded->growth *= factor;
  if (command.observed && program.memory_of(copy.from) == Memory::pageable)
    command.observed->call = command.observed->call * factor;
}

}  // namespace

Evidence scale_batch(Rewriter& rewriter, double factor) {
  Program& program = rewriter.program();
  const InputError too_large({fmt::format("--what-if batch={:g}x", factor)},
                             "a tensor would be larger than can be modelled");
  Evidence evidence{.factor = factor, .has_shapes = has_shapes(program)};
  std::vector<bool> growing(program.tensors.size());
  for (Command& command : flattened(program.cycle)) {
    auto* work = std::get_if<CpuWork>(&command.action);
    if (work != nullptr && command.phase == Phase::prepare)
      work->duration = work->duration * factor;
    if (std::holds_alternative<Copy>(command.action))
      scale_input(command, factor, program, growing);
    if (!is_launch(command) || launch_of(command).kind == Launch::Kind::memset) continue;

    const bool grows = program.origin_of(command).grows_with_batch;
    (grows ? evidence.touched : evidence.kept).add(command, program);
    if (!grows) continue;
    Launch& launch = launch_of(command);
    Rewriter::change_op(launch, with_batch(command, factor));
    if (!has_sound_sizes(launch.op)) throw InputError(too_large);
    if (launch.recorded) launch.recorded->growth *= factor;
    add_growing_tensors(command, program, growing);
  }
  for (std::size_t id = 0; id < growing.size(); ++id) {
    if (!growing[id]) continue;
    if (real(program.tensors[id].elements()) * factor > real(most_elements) / 2)
      throw InputError(too_large);
    scale_tensor(program.tensors[id], factor);
  }
  fit_storages(program);
  if (program.allocations) program.allocations->scale_activations(factor);
  return evidence;
}

}  // namespace stepcast
