# The MLP of loop.yaml on wide samples, so that copying a batch takes as long as training on it.
batch: 8192
input: {features: 2048}
layers: [{linear: 4096}, relu, {linear: 4096}, relu, {linear: 4096}, relu, {linear: 16}]
loss: cross_entropy
pipeline: {prepare: 2 ms, log_loss_every: 0}
