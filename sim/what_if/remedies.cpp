#include "sim/what_if/remedies.hpp"

namespace stepcast {

std::span<const Remedy> remedies() {
  static constexpr auto all = std::to_array<Remedy>({
      {"pinned", "Pin the input copies", Change::pinned,
       "loader = DataLoader(data, ..., pin_memory=True)\n"
       "x = x.to(\"cuda\", non_blocking=True)",
       "Batches take page-locked memory, and one must not be overwritten until its copy has "
       "ended."},
      {"no-sync", "Stop waiting for results", Change::no_sync,
       "total += loss.detach()  # in place of .item(), .cpu() or a branch on a tensor\n"
       "if step % 100 == 0: print(total.item())",
       "The loss and other results are seen late, so whatever depends on one, such as a NaN check, "
       "reacts some steps after the fact."},
      {"prepare=overlap", "Prepare batches in workers", Change::prepare,
       "loader = DataLoader(data, ..., num_workers=8, persistent_workers=True)",
       "Samples are made in other processes, each with its own memory and random state. The saving "
       "needs enough of them, and enough cores, to keep up."},
      {"multi-tensor", "Merge loops over tensors", Change::multi_tensor,
       "optimizer = torch.optim.AdamW(params, foreach=True)\n"
       "norms = torch._foreach_norm(grads)  # in place of a Python loop over tensors",
       "Sums may be taken in another order, and temporaries for all the tensors exist at once."},
      {"copy-stream", "Copy on its own stream", Change::copy_stream,
       "with torch.cuda.stream(side): upcoming = batch.to(\"cuda\", non_blocking=True)\n"
       "main.wait_stream(side); upcoming.record_stream(main)  # just before its use",
       "Each batch is fetched a step early, as soon as the step before it has been queued, so two "
       "are on the GPU at once."},
      {"precision=tf32", "Multiply in tf32", Change::precision,
       "torch.backends.cuda.matmul.allow_tf32 = True\n"
       "torch.backends.cudnn.allow_tf32 = True",
       "Products round their inputs to 10 bits of mantissa, where fp32 has 23."},
      {"fuse", "Fuse chains of kernels", Change::fuse, "model = torch.compile(model)",
       "The first steps compile, and new shapes may compile again. Rounding and random numbers "
       "differ from eager mode's."},
      {"precision=bf16", "Compute in bf16", Change::precision,
       "with torch.autocast(\"cuda\", dtype=torch.bfloat16): loss = loss_of(model(x), y)",
       "Products and activations keep 7 bits of mantissa, where fp32 has 23: check that training "
       "still converges."},
      {"graph", "Replay as a CUDA graph", Change::graph,
       "with torch.cuda.graph(graph): train_step(static_x)  # once, after a warm-up\n"
       "static_x.copy_(x); graph.replay()                   # each step",
       "Shapes, addresses and control flow must be the same in every step. The step's Python no "
       "longer runs, nothing in it may wait for the GPU, and Adam needs capturable=True."},
  });
  return all;
}

}  // namespace stepcast
