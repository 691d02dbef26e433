# For "stepcast validate": transformers from 5 million to 1.2 billion parameters.
- workloads: [tiny.yaml]
  variants:
    plain: []
    graph: [kernels.fuse=true, kernels.multi_tensor=true, kernels.graph=true]
    materialised: [kernels.attention=materialised, kernels.graph=true, sequence=512]
    tf32: [precision=tf32, batch=64]
- workloads: [gpt2.json]
  variants:
    plain: []
    fast: [kernels.fuse=true, kernels.graph=true, pipeline.pinned=true, pipeline.log_loss_every=0]
    materialised: [kernels.attention=materialised]
    recompute: [recompute=true, kernels.fuse=true]
    accumulate: [batch=4, accumulate=4, clip=1]
    medium: [n_embd=1024, n_head=16, n_layer=24, kernels.fuse=true]
- workloads: [qwen3-0.6b.json, llama-3.2-1b.json]
  variants:
    plain: [batch=2]
    fast: [batch=4, clip=1, kernels.fuse=true, kernels.graph=true]
