format: 1
title: Data parallelism
order: 13

scenarios:
  one: {label: One GPU, workload: workloads/decoder.json, set: framework=pytorch}
  after:
    label: On 16 GPUs
    workload: workloads/decoder.json
    set: [framework=pytorch, cluster.gpus=16, cluster.network=25GB/s, parallel.overlap=false]
  beside:
    label: With overlap
    workload: workloads/decoder.json
    set: [framework=pytorch, cluster.gpus=16, cluster.network=25GB/s]
  small:
    workload: workloads/decoder.json
    set: [framework=pytorch, cluster.gpus=16, cluster.network=25GB/s, batch=2]
  sharded:
    workload: workloads/decoder.json
    set: [framework=pytorch, cluster.gpus=16, cluster.network=25GB/s, parallel.sharding=zero3]

steps:
  - title: A copy on each GPU
    text: |-
      Each GPU holds the whole model, and trains on a batch of its own. To stay alike, all must take the mean of their gradients.
      That exchange is an all-reduce. Here it follows backward, over a slow network between two nodes: machines of eight GPUs each.
      Every picture in this lesson is a forecast.
    code: |
      loss.backward()
      for p in model.parameters():
          dist.all_reduce(p.grad, ReduceOp.AVG)
    show: after
    against: one
    readouts:
      - {label: Waiting for others, value: "{after.parts.communication}"}
    claims:
      - after.parts.communication > 0.2 * after.step

  - title: Send while computing
    text: >-
      The last layers' gradients are ready first. PyTorch gathers them into buckets, and sends each on a
      second stream once it is full.
    code: |
      model = DistributedDataParallel(model)
    show: after
    question:
      ask: How much of the wait does that hide?
      answers:
        - {text: Little, if: beside.parts.communication > 0.6 * after.parts.communication}
        - {text: Most, if: 0.03 < beside.parts.communication / after.parts.communication < 0.5}
        - {text: All, if: beside.parts.communication < 0.03 * after.parts.communication}
      outcome: beside
      reason: >-
        {beside.parts.communication} is left. The last bucket fills only as backward ends, so nothing
        hides it.

  - title: When it cannot hide
    text: |-
      The gradients are as large as the model, whatever the batch. A smaller batch leaves less backward to hide them behind.
      A faster network shortens the exchange. Find where the wait returns.
    show: beside
    controls:
      - {label: Each GPU's batch, set: batch, from: 2, to: 32, start: 8}
      - {label: A node's network, set: cluster.network, from: 5 GB/s, to: 400 GB/s, start: 25 GB/s}
    readouts:
      - {label: Waiting for others, value: "{live.parts.communication}"}
    claims:
      - small.parts.communication > 2 * beside.parts.communication

  - title: Share the copies out
    text: |-
      Every GPU holds the same weights and optimizer state. Sharding gives each a slice, and gathers a layer's weights just before they are needed.
      This too is a forecast. No capture from a cluster stands behind it.
    code: |
      for layer in layers:
          fully_shard(layer)
    show: beside
    view: memory
    controls:
      - {label: Shard the model, set: parallel.sharding=zero3}
    readouts:
      - {label: Optimizer state, value: "{live.memory.optimizer_state}"}
    claims:
      - sharded.memory.optimizer_state < 0.1 * beside.memory.optimizer_state
