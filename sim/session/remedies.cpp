#include "sim/session/remedies.hpp"

#include "sim/session/snippets.hpp"

namespace stepcast {

std::span<const Remedy> remedies() {
  static constexpr auto all = std::to_array<Remedy>({
      {"pinned", "Pin the input copies", Change::pinned, snippets::pinned,
       snippets::pinned_inference,
       "Batches take page-locked memory, and one must not be overwritten until its copy has "
       "ended."},
      {"no-sync", "Stop waiting for results", Change::no_sync, snippets::no_sync,
       snippets::no_sync_inference,
       "Results are seen late, so whatever depends on one, such as a NaN check, reacts some steps "
       "after the fact."},
      {"prepare=overlap", "Prepare batches in workers", Change::prepare, snippets::workers,
       snippets::workers,
       "Samples are made in other processes, each with its own memory and random state. The saving "
       "needs enough of them, and enough cores, to keep up."},
      {"fused-optimizer", "Fuse the optimizer", Change::fused_optimizer, snippets::fused_optimizer,
       "", "The update rounds differently in its last bit."},
      {"multi-tensor", "Merge loops over tensors", Change::multi_tensor, snippets::multi_tensor,
       snippets::multi_tensor_inference,
       "Sums may be taken in another order, and temporaries for all the tensors exist at once."},
      {"copy-stream", "Copy on its own stream", Change::copy_stream, snippets::copy_stream,
       snippets::copy_stream_inference,
       "Each batch is fetched a step early, as soon as the step before it has been queued, so two "
       "are on the GPU at once."},
      {"channels-last", "Put channels last", Change::channels_last, snippets::channels_last,
       snippets::channels_last,
       "Sums are taken in another order, and .view() of an image may have to become .reshape()."},
      {"pad", "Pad odd widths", Change::pad, snippets::pad, snippets::pad,
       "The layer has more weights, so its checkpoints have another shape. A padded vocabulary has "
       "tokens that no text uses."},
      {"recompute=false", "Stop recomputing", Change::recompute, snippets::no_recompute, "",
       "Every layer's activations are kept for the backward pass.",
       /*saves_memory=*/false, /*saves_time=*/true, /*needs_transformer=*/true},
      {"recompute", "Recompute activations", Change::recompute, snippets::recompute, "",
       "Each layer's forward pass runs twice, so its hooks and its running statistics do too.",
       /*saves_memory=*/true, /*saves_time=*/false, /*needs_transformer=*/true},
      {"fused-attention", "Fuse attention", Change::fused_attention, snippets::fused_attention,
       snippets::fused_attention,
       "The attention weights can no longer be read. Rounding and dropout's random numbers differ.",
       /*saves_memory=*/true, /*saves_time=*/true, /*needs_transformer=*/true},
      {"fused-loss", "Fuse the head and the loss", Change::fused_loss, snippets::fused_loss, "",
       "The logits can no longer be read, and the head's gradient is rounded once for each chunk.",
       /*saves_memory=*/true},
      {"precision=tf32", "Multiply in tf32", Change::precision, snippets::tf32, snippets::tf32,
       "GEMMs round their inputs to 10 bits of mantissa, where fp32 has 23."},
      {"fuse", "Fuse chains of kernels", Change::fuse, snippets::fuse, snippets::fuse,
       "The first steps compile, and new shapes may compile again. Rounding and random numbers "
       "differ from eager mode's.",
       /*saves_memory=*/true},
      {"precision=bf16", "Compute in bf16", Change::precision, snippets::bf16,
       snippets::bf16_inference,
       "GEMMs and activations keep 7 bits of mantissa, where fp32 has 23: check that the model "
       "is still as accurate.",
       /*saves_memory=*/true},
      {"precision=fp16", "Compute in fp16", Change::precision, snippets::fp16,
       snippets::fp16_inference,
       "GEMMs and activations keep 10 bits of mantissa, where fp32 has 23, and overflow above "
       "65,504: check that the model is still as accurate."},
      {"precision=fp8", "Multiply in fp8", Change::precision, snippets::fp8, "",
       "The linear layers' operands keep 3 bits of mantissa, and their gradients 2: check that the "
       "loss still falls as it did.",
       /*saves_memory=*/false, /*saves_time=*/true, /*needs_transformer=*/true},
      {"graph", "Replay as a CUDA graph", Change::graph, snippets::graph, snippets::graph_inference,
       "The step's Python no longer runs, so its branches and any numbers in it are fixed, and "
       "nothing in it may wait for the GPU. Batches of another shape run without the graph."},
  });
  return all;
}

}  // namespace stepcast
