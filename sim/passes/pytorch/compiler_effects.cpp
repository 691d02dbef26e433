#include "model/ops/attention.hpp"
#include "model/ops/gemm.hpp"
#include "sim/passes/new_kernel.hpp"
#include "sim/passes/passes.hpp"
#include "sim/passes/pytorch/policy.hpp"

namespace stepcast {
namespace {

// Inductor pads a GEMM's odd widths itself, so it copies the larger operand each time. One copy of
// a gradient serves both of the GEMMs that read it.
void pad_with_copies(Rewriter& rewriter, const Framework& framework) {
  Program& program = rewriter.program();
  const std::vector<Op> before = mapped(flattened(program.cycle), [](const Command& command) {
    return is_launch(command) ? launch_of(command).op : Op{};
  });
  if (pad_gemms(rewriter).obstacle) return;
  for (std::size_t i = 0; const Command& command : flattened(program.cycle)) {
    const Gemm* was = before[i++].work.get_if<Gemm>();
    const Gemm* gemm = work_of<Gemm>(command);
    if (gemm == nullptr || was == nullptr || *was == *gemm || gemm->m != was->m) continue;
    const Bytes element = size_of(launch_of(command).op.dtype);
    const double elements = real(gemm->k) * real(gemm->k != was->k ? gemm->m + gemm->n : gemm->n);
    rewriter.insert_before(
        command,
        new_kernel(command,
                   {.op = compiled_operator, .family = KernelFamily::compiled, .dispatch = 2},
                   pass_over(elements, element, element), program, framework));
  }
}

// Before its first layer, Transformers reads whether all() of the batch can do without a mask.
// nn.Transformer asks all() of a triangle that it makes, and does so when it is compiled too.
// Returns the invocation of that read.
std::optional<int> check_for_mask(const Program& program) {
  std::optional<int> read;
  bool has_asked = false;
  for (const Origin& origin : program.origins) {
    if (origin.family == KernelFamily::attention) return read;
    if (origin.op.starts_with("aten::triu")) break;
    has_asked = has_asked || origin.op == "aten::all";
    if (has_asked && !read && origin.op == "aten::_local_scalar_dense") read = origin.invocation;
  }
  return std::nullopt;
}

// Compiled code cannot branch on that, so it always passes a mask, and attention skips no tile.
bool spell_out_mask(Rewriter& rewriter, const PyTorchConstants& constants) {
  const std::optional<int> read = check_for_mask(rewriter.program());
  if (!read) return false;
  bool is_changed = false;
  for (Command& command : flattened(rewriter.program().cycle)) {
    if (rewriter.program().origin_of(command).invocation == read) rewriter.erase(command);
    const auto* work = work_of<Attention>(command);
    if (work == nullptr || !work->causal) continue;
    Attention masked = *work;
    masked.causal = false;
    Launch& launch = launch_of(command);
    Rewriter::change_op(launch, {masked, launch.op.dtype, launch.op.implementation});
    launch.speed /= constants.masked_attention_slowdown;
    is_changed = true;
  }
  return is_changed;
}

}  // namespace

void add_compiler_effects(Rewriter& rewriter, const Framework& framework, Evidence& evidence) {
  pad_with_copies(rewriter, framework);
  evidence.spells_out_mask = spell_out_mask(rewriter, framework.constants);
  evidence.may_split_attention =
      !evidence.spells_out_mask &&
      std::ranges::any_of(rewriter.program().origins, [](const Origin& origin) {
        return origin.family == KernelFamily::attention &&
               origin.source.starts_with("transformers/");
      });
}

}  // namespace stepcast
