format: 1
title: Pipelines and bubbles
order: 14

scenarios:
  one:
    label: One batch
    workload: workloads/decoder.json
    set: [framework=pytorch, cluster.gpus=4, parallel.pipeline=4]
  eight:
    label: Eight batches
    workload: workloads/decoder.json
    set: [framework=pytorch, cluster.gpus=4, parallel.pipeline=4, accumulate=8]
  many:
    workload: workloads/decoder.json
    set: [framework=pytorch, cluster.gpus=4, parallel.pipeline=4, accumulate=32]
  chunked:
    workload: workloads/decoder.json
    set: [framework=pytorch, cluster.gpus=4, parallel.pipeline=4, accumulate=8, parallel.chunks=2]

steps:
  - title: Split the layers
    text: |-
      A model may be too large for one GPU. Give each of four a run of layers: a stage.
      A batch goes forward through the stages, and then back. Each waits for its neighbour, and that idle time is the bubble.
      Every picture in this lesson is a forecast.
    code: |
      stage = PipelineStage(
          my_layers, rank, stages, device)
    show: one
    view: cluster
    readouts:
      - {label: Bubble, value: "{100 * one.parts.bubble / one.step}%"}
    claims:
      - one.parts.bubble > 0.6 * one.step

  - title: Keep them coming
    text: >-
      Send eight batches through before the update. They are called micro-batches. Each stage runs
      one forward and one backward in turn.
    code: |
      plan = Schedule1F1B(stage, 8, loss_fn)
      plan.step(x, target=y)
    show: one
    view: cluster
    question:
      ask: Eight times the work takes how long?
      answers:
        - {text: As long as before, if: eight.step < 1.3 * one.step}
        - {text: About three times as long, if: 2.3 < eight.step / one.step < 3.7}
        - {text: Eight times as long, if: eight.step > 6 * one.step}
      outcome: eight
      reason: >-
        The stages now work at once. They idle while the pipeline fills and drains, and the others
        also wait for the slowest, whose bubble the bar shows.

  - title: Shrink the bubble
    text: |-
      Filling and draining take the same time, however many micro-batches lie between. So more of them make the bubble a smaller share.
      Or give each GPU two shorter runs of layers. The pipeline then fills sooner.
      This too is a forecast. No capture from a cluster stands behind it.
    show: eight
    view: cluster
    controls:
      - {label: Micro-batches, set: accumulate, from: 4, to: 32, start: 8}
      - {label: Two runs of layers each, set: parallel.chunks=2}
    readouts:
      - {label: Bubble, value: "{100 * live.parts.bubble / live.step}%"}
    claims:
      - many.parts.bubble / many.step < 0.4 * eight.parts.bubble / eight.step
      - chunked.parts.bubble < 0.7 * eight.parts.bubble
