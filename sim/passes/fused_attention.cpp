#include "model/ops/attention.hpp"
#include "model/ops/gemm.hpp"
#include "sim/passes/footprint.hpp"
#include "sim/passes/forward_run.hpp"
#include "sim/passes/new_kernel.hpp"
#include "sim/passes/passes.hpp"

namespace stepcast {
namespace {

// softmax(q @ kᵀ) @ v, spelled out.
struct StoredScores {
  std::size_t last{};  // the launch of the second GEMM
  Attention work;
  double scores{};
  bool has_dropout = false;
  bool has_bias = false;  // or a mask that is not square
};

// A square mask that all heads share is taken to be causal.
void note_masks(const Command& command, const Gemm& scores, const Program& program,
                StoredScores& found) {
  for (const TensorId id : launch_of(command).reads) {
    const Shape& shape = program.tensors[id].shape;
    const bool is_broadcast = real(program.tensors[id].stored_elements()) < found.scores;
    if (!is_broadcast || shape.size() < 2 || shape.back() != scores.n) continue;
    const bool is_shared = shape.size() == 2 || shape[shape.size() - 3] == 1;
    const bool is_square = scores.m == scores.n && shape[shape.size() - 2] == scores.m;
    (is_shared && is_square ? found.work.causal : found.has_bias) = true;
  }
}

std::optional<StoredScores> attention_at(std::span<const Command* const> launches,
                                         std::size_t first, const Program& program) {
  const Gemm* scores = work_of<Gemm>(*launches[first]);
  if (scores == nullptr || scores->batch == 1 || !runs_forward(*launches[first], program))
    return std::nullopt;

  // With other queries than keys, it is as much work as so many square ones.
  StoredScores found{.last = first + 1,
                     .work = {.batch = 1,
                              .heads = divide_up(scores->batch * scores->m, scores->n),
                              .sequence = scores->n,
                              .head_size = scores->k},
                     .scores = real(scores->batch) * real(scores->m) * real(scores->n)};
  bool has_softmax = false;
  for (; found.last < launches.size() && !multiplies(*launches[found.last]); ++found.last) {
    const Origin& origin = program.origin_of(*launches[found.last]);
    has_softmax = has_softmax || bare_name(origin.op) == "softmax";
    found.has_dropout |= origin.aten->arithmetic == AtenOperator::Arithmetic::random;
    if (!has_softmax) note_masks(*launches[found.last], *scores, program, found);
  }
  const Gemm* mixing =
      found.last < launches.size() ? work_of<Gemm>(*launches[found.last]) : nullptr;
  const bool is_attention = has_softmax && mixing != nullptr && mixing->batch == scores->batch &&
                            mixing->m == scores->m && mixing->k == scores->n;
  if (!is_attention) return std::nullopt;
  found.work.causal = found.work.causal && !found.has_bias;
  return found;
}

Command fused_kernel(const Command& beside, const StoredScores& found, bool backward, DType dtype,
                     Program& program, const Framework& framework) {
  const PyTorchConstants& constants = framework.constants;
  Attention work = found.work;
  work.backward = backward;
  Launch launch{.op = {work, dtype, Implementation::pytorch}};
  if (found.has_dropout) launch.speed /= constants.attention_dropout_slowdown;
  if (found.has_bias) launch.speed /= constants.masked_attention_slowdown;
  constexpr double dispatch = 10;
  return new_kernel(beside,
                    {.op = backward ? "aten::_scaled_dot_product_attention_backward"
                                    : "aten::scaled_dot_product_attention",
                     .family = KernelFamily::attention,
                     .dispatch = dispatch},
                    std::move(launch), program, framework);
}

}  // namespace

Evidence fuse_attention(Rewriter& rewriter, const Framework& framework) {
  Program& program = rewriter.program();
  if (!has_shapes(program)) return {.obstacle = Obstacle::no_shapes};
  const std::vector<const Command*> launches = operator_launches(program);
  const GradientKernels gradients(program);

  Evidence evidence;
  bool falls_back = false;
  for (std::size_t first = 0; first < launches.size(); ++first) {
    const std::optional<StoredScores> found = attention_at(launches, first, program);
    if (!found) continue;
    const Command& scores = *launches[first];
    if (program.origin_of(scores).statement.ends_with("scaled_dot_product_attention")) {
      falls_back = true;
      continue;
    }

    // The copy that puts the result's heads side by side is not needed either.
    std::size_t last = found->last;
    if (last + 1 < launches.size() &&
        program.origin_of(*launches[last + 1]).statement == "aten::contiguous")
      ++last;
    const ForwardRun run = forward_run_of(launches, first, last, gradients, program);
    const DType dtype = launch_of(scores).op.dtype;
    rewriter.insert_before(scores, fused_kernel(scores, *found, false, dtype, program, framework));
    if (!run.backward.empty()) {
      const Command& place = *run.backward.front();
      rewriter.insert_before(place, fused_kernel(place, *found, true, dtype, program, framework));
    }
    erase_run(run, Bytes{found->scores}, rewriter, evidence.touched);
    evidence.launches += weight_in_step(scores, program);
    evidence.is_causal = found->work.causal;
    first += run.forward.size() - 1;
  }
  if (evidence.launches > 0) return evidence;
  if (falls_back) return {.obstacle = Obstacle::unsupported};
  const bool is_fused = contains(program.origins, KernelFamily::attention, &Origin::family);
  return {.obstacle = is_fused ? Obstacle::already_done : Obstacle::nothing_to_change};
}

}  // namespace stepcast
