# A small MLP in a loop that never reads a result, so that the CPU can work ahead.
batch: 8192
input: {features: 64}
layers: [{linear: 4096}, relu, {linear: 4096}, relu, {linear: 4096}, relu, {linear: 16}]
loss: cross_entropy
pipeline: {prepare: 2 ms, pinned: true, log_loss_every: 0}
