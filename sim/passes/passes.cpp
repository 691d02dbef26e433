#include "sim/passes/passes.hpp"

#include "sim/ir/estimated_allocations.hpp"

namespace stepcast {
namespace {

Evidence speed_up_host(Rewriter& rewriter, double factor) {
  scale_host_time(rewriter.program(), 1 / factor);
  return {.factor = factor};
}

// For a pass that changes what autograd keeps. The estimate's error mostly cancels between two
// programs of one job, so the activations follow its ratio.
void following_activations(Program& program, const auto& change) {
  const Bytes before = program.allocations ? estimated_activations(program) : Bytes{};
  if (!change() || !program.allocations || before.value == 0) return;
  program.allocations->scale_activations(
      std::clamp(estimated_activations(program) / before, 0.3, 1.0));
  program.allocations->mark_as_changed();
}

}  // namespace

std::vector<Effect> apply(const Changes& changes, const Framework& framework, Program& program,
                          ReadInterval reads) {
  std::vector<Effect> effects;
  const auto run = [&](Change change, auto pass, const auto&... arguments) {
    const auto bound = [&](Rewriter& rewriter) { return pass(rewriter, arguments...); };
    effects.push_back({change, run_pass(enum_name(change), program, bound)});
    return effects.back().applies();
  };
  if (changes.batch != 1) run(Change::batch, scale_batch, changes.batch);
  // Beside fp8 GEMMs, all else is in bf16. Their casts come later, since a compiler fuses them.
  const bool takes_fp8 = changes.precision == DType::fp8 && has_layers_for_fp8(program);
  if (const auto to = takes_fp8 ? DType::bf16 : changes.precision)
    following_activations(program,
                          [&] { return run(Change::precision, lower_precision, framework, *to); });
  if (changes.pad) run(Change::pad, pad_gemms);
  if (changes.channels_last) run(Change::channels_last, put_channels_last, framework);
  if (changes.fused_attention) run(Change::fused_attention, fuse_attention, framework);
  if (changes.fused_loss) run(Change::fused_loss, fuse_loss, framework);
  if (changes.fused_optimizer) run(Change::fused_optimizer, fuse_optimizer, framework);
  if (changes.multi_tensor) run(Change::multi_tensor, merge_loops, framework);
  if (changes.fuse)
    following_activations(program, [&] { return run(Change::fuse, fuse, framework); });
  if (takes_fp8) {
    run(Change::precision, multiply_in_fp8, framework);
    *find_in(effects, Change::precision, &Effect::change) = effects.back();
    effects.pop_back();
  }
  if (changes.recompute) run(Change::recompute, set_recomputation, framework, *changes.recompute);
  if (changes.copy_stream) run(Change::copy_stream, copy_on_own_stream, framework);
  if (changes.pinned) run(Change::pinned, pin_inputs, framework);
  if (changes.no_sync) run(Change::no_sync, read_results_every, framework, reads);
  if (changes.prepare_overlap || changes.prepare_speed != 1)
    run(Change::prepare, prepare_faster, framework, changes.prepare_overlap, changes.prepare_speed);
  if (changes.graph) run(Change::graph, launch_as_graphs, framework);
  if (changes.host_speed != 1) run(Change::host, speed_up_host, changes.host_speed);
  for (const KernelSpeed& speed : changes.kernels) run(Change::kernel, speed_up_kernels, speed);
  if (program.allocations && (changes.multi_tensor || changes.graph))
    program.allocations->mark_as_changed();
  // One program has no other ranks. Whoever joins several makes this change.
  if (changes.no_straggler)
    effects.push_back({Change::no_straggler, {.obstacle = Obstacle::nothing_to_change}});
  return effects;
}

}  // namespace stepcast
