#pragma once

#include "model/workload/repeats.hpp"
#include "sim/ir/rewriter.hpp"
#include "sim/passes/framework.hpp"

namespace stepcast {

// How often a step's logged results are read, where no-sync applies.
struct ReadInterval {
  int steps = 0;  // 0: never
  Repeats repeats = Repeats::unrolled;
};

// Runs the pass of each change, in the order of Change, and the verifier after each.
std::vector<Effect> apply(const Changes& changes, const Framework& framework, Program& program,
                          ReadInterval reads = {});

// A workload is lowered again for these three, since it has options for them.
Evidence scale_batch(Rewriter& rewriter, double factor);
Evidence lower_precision(Rewriter& rewriter, const Framework& framework, DType to);
Evidence prepare_faster(Rewriter& rewriter, const Framework& framework, bool on_workers,
                        double factor);

// A layer whose width keeps a traced job's GEMMs from wide loads gets a few features more.
Evidence pad_gemms(Rewriter& rewriter);

// A traced job's images keep the layout that the Tensor Cores need, so cuDNN no longer copies them.
Evidence put_channels_last(Rewriter& rewriter, const Framework& framework);

// A traced job's attention that stores its scores becomes one FlashAttention-style kernel.
Evidence fuse_attention(Rewriter& rewriter, const Framework& framework);

// A traced job's head and cross-entropy run in chunks of tokens, so no step holds all the logits.
Evidence fuse_loss(Rewriter& rewriter, const Framework& framework);

// A traced optimizer's step becomes one pass over the weights.
Evidence fuse_optimizer(Rewriter& rewriter, const Framework& framework);

// A traced job's linear layers multiply in fp8, with a scale for each tensor, as torchao does it.
bool has_layers_for_fp8(const Program& program);
Evidence multiply_in_fp8(Rewriter& rewriter, const Framework& framework);

// Turns activation checkpointing of a traced job's layers on or off.
Evidence set_recomputation(Rewriter& rewriter, const Framework& framework, Recompute wanted);

// Each loop of launches over tensors becomes one launch, or a few.
Evidence merge_loops(Rewriter& rewriter, const Framework& framework);

// Chains of elementwise and row-wise launches become one kernel each.
Evidence fuse(Rewriter& rewriter, const Framework& framework);

// Inputs are copied on a stream of their own. Once a step is queued, the next one's batch is made
// and copied.
Evidence copy_on_own_stream(Rewriter& rewriter, const Framework& framework);

// Inputs come from pinned memory, and their copies lose their own sync.
Evidence pin_inputs(Rewriter& rewriter, const Framework& framework);

// Logged results are summed on the GPU, and read once in so many steps.
Evidence read_results_every(Rewriter& rewriter, const Framework& framework, ReadInterval interval);

// Each unbroken run of launches is replayed as a graph.
Evidence launch_as_graphs(Rewriter& rewriter, const Framework& framework);

// Multiplies the CPU times that the program holds: dispatch, recorded calls and its own work.
void scale_host_time(Program& program, double factor);
Evidence speed_up_kernels(Rewriter& rewriter, const KernelSpeed& speed);

// Attention becomes GEMMs and a softmax over stored scores: all of it if `wanted` is that, and
// otherwise what the FlashAttention-style kernels cannot take, which the evidence's subject says.
Evidence materialise_attention(Rewriter& rewriter, AttentionKernel wanted);

}  // namespace stepcast
