#include <fmt/format.h>

#include <algorithm>

#include "model/ops/gemm.hpp"
#include "model/ops/grouped_gemm.hpp"
#include "model/ops/rotary.hpp"
#include "model/text/counted.hpp"
#include "sim/lower/plain_loop.hpp"
#include "sim/passes/passes.hpp"
#include "sim/passes/stepcast/update_epilogues.hpp"
#include "sim/session/workload_options.hpp"

namespace stepcast {
namespace {

bool has_repeat(const std::vector<Layer>& layers) {
  return std::ranges::any_of(layers, [](const Layer& layer) {
    return layer.kind == Layer::Kind::repeat || has_repeat(layer.layers);
  });
}

void note_options(const Workload& workload, Program& plain) {
  if (is_folded(plain)) {
    plain.notes.push_back(fmt::format(
        "Passes are folded: pass.{} stands for {} of the {}, and every total counts them all.",
        typical_pass, grouped(workload.accumulate - most_unfolded_passes + 1),
        grouped(workload.accumulate)));
  }
  if (workload.recompute && !has_repeat(workload.layers))
    plain.notes.emplace_back("recompute changes nothing, since the model has no repeat.");
  const auto is_packed = [](const Command& command) {
    const auto* rotary = work_of<Rotary>(command);
    return rotary != nullptr && rotary->kept_heads > 0;
  };
  if (workload.kernels.packed_qkv && std::ranges::none_of(plain.cycle, is_packed))
    plain.notes.emplace_back(
        "kernels.packed_qkv changes nothing: it is for attention with rotary and no qk_norm.");
  const auto is_16_bit_layer = [](const Command& command) {
    return work_of<Gemm>(command) != nullptr && launch_of(command).op.dtype != DType::fp8;
  };
  if (workload.precision == Precision::fp8 && std::ranges::any_of(plain.cycle, is_16_bit_layer))
    plain.notes.emplace_back(
        "Some GEMMs stay in bf16: fp8 takes linear layers whose rows and widths are multiples of "
        "16.");
  if (workload.experiment && workload.experiment->on_cpu && workload.experiment->transfer)
    plain.notes.emplace_back("transfer changes nothing, since the experiment runs on the CPU.");
}

void note_fusion(const Evidence& fusion, Fusion wanted, std::vector<std::string>& notes) {
  if (wanted == Fusion::strict && !fusion.breaks.empty()) {
    throw InputError({"fuse: strict"},
                     fmt::format(R"(fusion breaks at {}; remove the cause, or write "fuse: true")",
                                 fusion.breaks.front()));
  }
  notes.push_back(fusion.obstacle
                      ? "Fusion finds nothing to fuse."
                      : fmt::format("Fusion turns {:.0f} kernels into {:.0f}.",
                                    fusion.kernels_left + fusion.touched.count() - fusion.launches,
                                    fusion.kernels_left));
  for (const std::string& each : fusion.breaks)
    notes.push_back(fmt::format("Fusion breaks at {}.", each));
}

void note_epilogues(Program& program) {
  int chains = 0;
  int updates = 0;
  for (const Command& command : flattened(program.cycle)) {
    if (command.step != 0 || !is_launch(command)) continue;
    for (const FusedGemm& fused : fused_gemms_of(launch_of(command).op))
      (std::holds_alternative<Update>(fused.epilogue) ? updates : chains) += command.count;
  }
  std::string note = chains + updates == 0
                         ? "kernels.epilogues changes nothing."
                         : fmt::format("GEMMs take in {} and {}.", counted(chains, "chain"),
                                       counted(updates, "update"));
  if (chains == 0 || updates == 0)
    note +=
        " An epilogue needs kernels.fuse, and a product of 8 million values in bf16 or fp8. "
        "An update stays apart with clip, accumulate or grad_stats, and in fp8 above 16,384 "
        "tokens.";
  program.notes.push_back(std::move(note));
}

Changes changes_in(const Workload& workload) {
  const Pipeline& pipeline = workload.pipeline;
  const Kernels& kernels = workload.kernels;
  return {.multi_tensor = kernels.multi_tensor || pipeline.grad_stats == GradStats::multi_tensor,
          .fuse = kernels.fuse != Fusion::off,
          .no_sync = pipeline.log_loss_every != 1 && !workload.experiment,
          .pinned = pipeline.pinned,
          .copy_stream = pipeline.copy_stream,
          .graph = kernels.graph};
}

Lowered rewritten_loop(const Workload& workload, Repeats repeats) {
  Program program = plain_loop(workload, repeats);
  note_options(workload, program);
  const Evidence attention = run_pass("attention", program, [&](Rewriter& rewriter) {
    return materialise_attention(rewriter, workload.kernels.attention);
  });
  if (!attention.subject.empty())
    program.notes.push_back(
        fmt::format("Attention is materialised: the fused kernels {}.", attention.subject));

  // Before the updates become one kernel.
  if (workload.kernels.epilogues && workload.kernels.fuse != Fusion::off)
    run_pass("epilogues", program, [](Rewriter& rewriter) { fusion::update_in_gemms(rewriter); });
  std::vector<Effect> effects = apply(changes_in(workload), stepcast_framework(workload), program,
                                      {workload.pipeline.log_loss_every, repeats});
  for (const Effect& effect : effects) {
    if (effect.change == Change::fuse)
      note_fusion(effect.evidence, workload.kernels.fuse, program.notes);
    if (effect.change != Change::graph) continue;
    for (const Tally::Entry& sync : effect.evidence.kept.entries())
      program.notes.push_back(
          fmt::format("The graph is split at {}: a graph cannot hold a blocking read.", sync.what));
  }
  if (workload.kernels.epilogues) note_epilogues(program);
  return {std::move(program), std::move(effects)};
}

}  // namespace

Lowered lower_with_effects(const Workload& workload, Repeats repeats) {
  constexpr std::int64_t most_commands = 2'000'000;  // over a gigabyte, with their timeline
  Lowered folded = rewritten_loop(workload, Repeats::folded);
  if (repeats == Repeats::folded || !is_folded(folded.program)) return folded;

  std::int64_t commands = 0;
  for (const Command& command : flattened(folded.program.cycle))
    commands += runs_of(command, folded.program);
  if (commands > most_commands) {
    throw InputError({"the workload"},
                     fmt::format("a run would hold {} commands, and the most is {}; lower "
                                 "accumulate or log_loss_every, or forecast it with predict",
                                 grouped(commands), grouped(most_commands)));
  }
  return rewritten_loop(workload, Repeats::unrolled);
}

Program lower(const Workload& workload) {
  return lower_with_effects(workload, Repeats::folded).program;
}

Program lower_unrolled(const Workload& workload) {
  return lower_with_effects(workload, Repeats::unrolled).program;
}

}  // namespace stepcast
