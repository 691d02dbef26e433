# Layer norm, ReLU and an add, with a kernel among them that a compiler cannot see into.
batch: 16384
input: {features: 16}
layers:
  - linear: 4096
  - residual: [layernorm, opaque, relu]
  - linear: 16
pipeline: {pinned: true, log_loss_every: 0}
