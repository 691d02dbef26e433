# A model so small that each kernel runs for less time than its launch takes.
batch: 64
input: {features: 64}
layers:
  - linear: 128
  - repeat: 3
    layers:
      - residual: [{linear: 128}, layernorm, relu]
  - linear: 16
precision: fp32
loss: cross_entropy
pipeline: {pinned: true, log_loss_every: 0}
