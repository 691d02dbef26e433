#include "model/ops/attention.hpp"
#include "model/ops/gemm.hpp"
#include "sim/passes/new_kernel.hpp"
#include "sim/passes/passes.hpp"
#include "sim/passes/pytorch/policy.hpp"

namespace stepcast {
namespace {

// Inductor pads a GEMM's odd widths itself, so it copies the larger operand each time. One copy of a
// gradient serves both of the GEMMs that read it.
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
        command, new_kernel(command,
                            {.op = compiled_operator, .family = KernelFamily::compiled, .dispatch = 2},
                            pass_over(elements, element, element), program, framework));
  }
}

// Before its first layer, Transformers reads whether all() of the batch can do without a mask.
// Returns the commands of that read.
std::vector<const Command*> check_for_mask(const Program& program) {
  std::vector<const Command*> check;
  int reduced = no_id;
  for (const Command& command : program.cycle) {
    if (const auto* work = work_of<Attention>(command)) {
      // nn.Transformer asks all() of a whole mask, and still does so when it is compiled.
      const bool is_of_mask = reduced != no_id && program.tensors[reduced].shape ==
                                                      Shape{work->sequence, work->sequence};
      return is_of_mask ? std::vector<const Command*>() : check;
    }
    const Origin& origin = program.origin_of(command);
    if (is_launch(command) && origin.op == "aten::all" && !launch_of(command).reads.empty())
      reduced = launch_of(command).reads.front();
    if (reduced != no_id && origin.op == "aten::_local_scalar_dense") check.push_back(&command);
  }
  return {};
}

// Compiled code cannot branch on that, so it always passes a mask, and attention skips no tile.
bool spell_out_mask(Rewriter& rewriter, const PyTorchConstants& constants) {
  const std::vector<const Command*> check = check_for_mask(rewriter.program());
  if (check.empty()) return false;
  for (const Command* command : check) rewriter.erase(*command);
  bool is_changed = false;
  for (Command& command : flattened(rewriter.program().cycle)) {
    const Attention* work = work_of<Attention>(command);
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
}

}  // namespace stepcast
