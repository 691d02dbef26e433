#include "model/ops/gemm.hpp"
#include "sim/passes/footprint.hpp"
#include "sim/passes/forward_run.hpp"
#include "sim/passes/new_kernel.hpp"
#include "sim/passes/passes.hpp"

namespace stepcast {
namespace {

// The launch that ends the cross-entropy of this GEMM's result, if there is one.
std::optional<std::size_t> loss_after(std::span<const Command* const> launches, std::size_t first,
                                      const Program& program) {
  const Gemm* head = work_of<Gemm>(*launches[first]);
  if (head == nullptr || head->batch > 1 || head->m <= loss_chunk / 2 ||
      launches[first]->phase != Phase::forward)
    return std::nullopt;
  bool has_softmax = false;
  for (std::size_t i = first + 1; i < launches.size() && !multiplies(*launches[i]); ++i) {
    const std::string_view op = bare_name(program.origin_of(*launches[i]).op);
    // The logits may have lost each sample's last token.
    has_softmax =
        has_softmax || (op == "log_softmax" && real(footprint_of(*launches[i], program).elements) >
                                                   0.9 * real(head->m) * real(head->n));
    if (has_softmax && op == "nll_loss_forward") return i;
  }
  return std::nullopt;
}

// Each chunk's logits become their own gradient, which is multiplied out at once.
void add_chunks(const Command& head, Rewriter& rewriter, const Framework& framework) {
  const Op op = launch_of(head).op;
  const Gemm& whole = op.work.get<Gemm>();
  const Bytes element = size_of(op.dtype);
  const auto add = [&](const NewKernel& kernel, Launch launch) {
    Command command = new_kernel(head, kernel, std::move(launch), rewriter.program(), framework);
    command.phase = Phase::loss;
    rewriter.insert_before(head, std::move(command));
  };
  const auto multiply = [&](const Gemm& work) {
    add({.op = "aten::mm", .statement = "head_loss", .family = KernelFamily::gemm, .dispatch = 5},
        {.op = {work, op.dtype, op.implementation}});
  };

  add({.op = "aten::fill_", .statement = "head_loss", .dispatch = 2, .grows_with_batch = false},
      pass_over(real(whole.n) * real(whole.k), {}, element));
  for (std::int64_t done = 0; done < whole.m; done += loss_chunk) {
    const std::int64_t rows = std::min(loss_chunk, whole.m - done);
    multiply({.m = rows, .n = whole.n, .k = whole.k, .transpose_b = true, .bias = whole.bias});
    add({.op = compiled_operator,
         .statement = "head_loss",
         .family = KernelFamily::compiled,
         .dispatch = 30},
        pass_over(real(rows) * real(whole.n), element * 2, element,
                  2 * framework.constants.exponential_instructions));
    multiply({.m = rows, .n = whole.k, .k = whole.n});
    multiply({.m = whole.n, .n = whole.k, .k = rows, .transpose_a = true, .adds = true});
  }
}

// The backward pass only scales the gradients that the forward pass has left.
void replace_head(const ForwardRun& run, Rewriter& rewriter, const Framework& framework,
                  Evidence& evidence) {
  Program& program = rewriter.program();
  const Command& head = *run.forward.front();
  const Command& gradient = *run.backward.front();
  const Gemm whole = launch_of(head).op.work.get<Gemm>();
  const Bytes element = size_of(launch_of(head).op.dtype);
  const double gradients = real(whole.n + whole.m) * real(whole.k);
  add_chunks(head, rewriter, framework);
  rewriter.insert_before(
      gradient, new_kernel(gradient, {.op = "aten::mul", .statement = "head_loss", .dispatch = 15},
                           pass_over(gradients, element, element), program, framework));

  const Bytes logits = element * (real(whole.m) * real(whole.n));
  erase_run(run, logits * 0.9, rewriter, evidence.touched);
  evidence.bytes = logits;
  evidence.launches = real(divide_up(whole.m, loss_chunk));
  if (!program.allocations) return;
  const int start = program.origin_of(head).moment;
  const int end = program.origin_of(*run.backward.back()).moment;
  // A chunk's logits, their gradient, and the gradient of the chunk before.
  const Bytes of_chunk = element * (3 * real(std::min(loss_chunk, whole.m)) * real(whole.n));
  program.allocations->add(
      {{{of_chunk, MemoryPart::other, head.origin}, {start, start}},
       {{element * gradients, MemoryPart::gradients, head.origin}, {start, end}}});
}

}  // namespace

Evidence fuse_loss(Rewriter& rewriter, const Framework& framework) {
  const Program& program = rewriter.program();
  if (!has_shapes(program)) return {.obstacle = Obstacle::no_shapes};
  const std::vector<const Command*> launches = operator_launches(program);
  const GradientKernels gradients(program);

  Evidence evidence;
  for (std::size_t first = 0; first < launches.size(); ++first) {
    const std::optional<std::size_t> last = loss_after(launches, first, program);
    if (!last) continue;
    const ForwardRun run = forward_run_of(launches, first, *last, gradients, program);
    if (!run.backward.empty()) replace_head(run, rewriter, framework, evidence);
  }
  if (evidence.touched.count() > 0) return evidence;
  const bool is_compiled = std::ranges::any_of(program.origins, [](const Origin& origin) {
    return origin.family == KernelFamily::compiled && matches("log_softmax", origin.name);
  });
  return {.obstacle = is_compiled ? Obstacle::already_done : Obstacle::nothing_to_change};
}

}  // namespace stepcast
