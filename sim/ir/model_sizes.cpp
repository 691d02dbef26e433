#include "sim/ir/model_sizes.hpp"

#include "model/ops/collective.hpp"
#include "model/ops/convolution.hpp"
#include "model/ops/gemm.hpp"

namespace stepcast {

// SGD is taken to have momentum, and any other optimizer to have Adam's two moments.
int state_copies(const Program& program) {
  return contains(program.origins, "SGD", &Origin::optimizer) ? 1 : 2;
}

ModelSizes model_sizes(const Program& program) {
  double passes = 0;
  bool has_forward = true;
  std::int64_t shards = 1;
  Bytes multiplied;
  for (const Command& command : flattened(program.cycle)) {
    if (!is_kernel(command)) continue;
    const auto* gemm = work_of<Gemm>(command);
    if (command.phase == Phase::backward && std::exchange(has_forward, false)) ++passes;
    if (command.phase == Phase::forward && program.origin_of(command).family == KernelFamily::gemm)
      has_forward = true;
    if (command.phase == Phase::forward && gemm != nullptr && gemm->batch == 1)
      multiplied += size_of(launch_of(command).op.dtype) * (real(gemm->n) * real(gemm->k));
    if (const auto* work = work_of<Collective>(command);
        work != nullptr && work->kind == Collective::Kind::reduce_scatter)
      shards = std::max(shards, work->ranks);
  }
  if (passes == 0) passes = program.steps_per_cycle;

  ModelSizes sizes{.gradient_share = 1 / real(shards)};
  // FSDP's shards are in fp32, whatever it computes in.
  const Bytes trained =
      (shards > 1 ? size_of(DType::fp32) * sum_of(program.gradients, &Gradient::elements)
                  : sum_of(program.gradients, &Gradient::size)) /
      passes;
  sizes.trained = trained * sizes.gradient_share;
  sizes.frozen = std::max(multiplied / passes - trained, Bytes{}) * sizes.gradient_share;
  sizes.optimizer_state = sizes.trained * state_copies(program);
  return sizes;
}

bool computes_weight_gradient(const Command& command) {
  if (const auto* gemm = work_of<Gemm>(command))
    return command.phase == Phase::backward && gemm->transpose_a && gemm->batch == 1;
  const auto* filter = work_of<Convolution>(command);
  return filter != nullptr && filter->pass == Convolution::Pass::weight_gradient;
}

}  // namespace stepcast
