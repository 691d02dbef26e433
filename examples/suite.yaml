# What "stepcast validate" runs: each workload in each of its variants.
- workloads: [launch-bound.yaml, memory-bound.yaml, mlp.yaml, input-bound.yaml]
  variants:
    plain: []
    read-rarely: [pipeline.log_loss_every=8]
    pinned: [pipeline.pinned=true, pipeline.log_loss_every=0]
    copy-stream: [pipeline.pinned=true, pipeline.copy_stream=true]
    nan-blocking: [pipeline.nan_check=blocking, pipeline.dispatch=8us]
    nan-thread: [pipeline.nan_check=thread, pipeline.pinned=true, pipeline.log_loss_every=0]
    stats-loop: [pipeline.grad_stats=loop]
    multi-tensor: [pipeline.grad_stats=multi_tensor, kernels.multi_tensor=true]
    fuse: [kernels.fuse=true]
    graph: [kernels.graph=true]
    everything:
      - pipeline.pinned=true
      - pipeline.copy_stream=true
      - pipeline.log_loss_every=4
      - kernels.fuse=true
      - kernels.multi_tensor=true
      - kernels.graph=true
- workloads: [experiments/one-add.yaml]
  variants:
    gpu: []
    transfer: [experiment.transfer=true]
- workloads: [experiments/product.yaml]
  variants:
    cpu: [experiment.device=cpu]
    fp32: []
    bf16: [precision=bf16]
- workloads: [experiments/tiny-kernels.yaml]
  variants:
    plain: []
    graph: [kernels.graph=true]
- workloads: [experiments/strided-read.yaml]
  variants:
    coalesced: []
    strided: [experiment.stride=16]
- workloads: [experiments/norm-relu-add.yaml]
  variants:
    plain: [experiment.backward=true]
    fuse: [experiment.backward=true, kernels.fuse=true]
- workloads: [experiments/sums.yaml]
  variants:
    loop: []
    tuned: [kernels.multi_tensor=true]
    tuned-skewed: [kernels.multi_tensor=true, experiment.size=65536, experiment.skew=2]
    plain-skewed: [kernels.multi_tensor=true, kernels.sums=plain, experiment.size=65536, experiment.skew=1]
# From 5 million to 1.2 billion parameters.
- workloads: [transformers/tiny.yaml]
  variants:
    plain: []
    graph: [kernels.fuse=true, kernels.multi_tensor=true, kernels.graph=true]
    materialised: [kernels.attention=materialised, kernels.graph=true, sequence=512]
    tf32: [precision=tf32, batch=64]
- workloads: [transformers/gpt2.json]
  variants:
    plain: []
    fast: [kernels.fuse=true, kernels.graph=true, pipeline.pinned=true, pipeline.log_loss_every=0]
    materialised: [kernels.attention=materialised]
    recompute: [recompute=true, kernels.fuse=true]
    accumulate: [batch=4, accumulate=4, clip=1]
    fp8: [precision=fp8, kernels.fuse=true, kernels.graph=true]
    epilogues: [kernels.fuse=true, kernels.epilogues=true, kernels.graph=true]
    medium: [n_embd=1024, n_head=16, n_layer=24, kernels.fuse=true]
- workloads: [transformers/qwen3-0.6b.json, transformers/llama-3.2-1b.json]
  variants:
    plain: [batch=2]
    fast: [batch=4, clip=1, kernels.fuse=true, kernels.graph=true]
    fp8: [batch=4, precision=fp8, kernels.fuse=true, kernels.graph=true]
    epilogues: [batch=4, kernels.fuse=true, kernels.epilogues=true, kernels.packed_qkv=true]
    epilogues-fp8: [batch=4, precision=fp8, kernels.fuse=true, kernels.epilogues=true]
