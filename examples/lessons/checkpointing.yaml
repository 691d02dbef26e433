format: 1
title: Where memory goes
order: 10

scenarios:
  plain: {label: Keeping everything, workload: workloads/decoder.json, set: framework=pytorch}
  one: {workload: workloads/decoder.json, set: [framework=pytorch, batch=1]}
  again: {label: With checkpointing, workload: workloads/decoder.json, set: [framework=pytorch, recompute=true]}
  real_plain: {label: Keeping everything, capture: captures/decoder.json.gz}
  real_again: {label: With checkpointing, capture: captures/decoder-recompute.json.gz}

steps:
  - title: What stays
    text: |-
      A transformer is a stack of like layers. This one's weights take {plain.memory.weights}.
      AdamW, the optimizer, keeps two running averages of each: {plain.memory.optimizer_state} more.
      Those two stay all the time, whatever the batch.
    code: |
      optimizer = torch.optim.AdamW(
          model.parameters(), fused=True)
    show: plain
    view: memory
    claims:
      - plain.memory.optimizer_state ~ 2 * plain.memory.weights
      - one.memory.weights = plain.memory.weights

  - title: What comes and goes
    text: |-
      Forward keeps what backward will need of each layer's results. Those are activations.
      They pile up until the loss, and backward frees them, the last layer's first. The gradients that it leaves show in the same colour.
      Change the batch. Only the hill grows.
    show: plain
    view: memory
    controls:
      - {label: Batch, set: batch, from: 1, to: 32, start: 8}
    readouts:
      - {label: Activations, value: "{live.memory.activations}"}
      - {label: Peak, value: "{live.memory.peak}"}
    claims:
      - plain.memory.activations > 5 * one.memory.activations
      - plain.memory.activations > 0.6 * plain.memory.peak

  - title: Forget, and compute again
    text: >-
      Checkpointing keeps only each layer's input. Backward runs the layer forward again for the
      rest.
    code: |
      for layer in layers:
          x = checkpoint(
              layer, x, use_reentrant=False)
    show: plain
    view: memory
    question:
      ask: The layers run forward twice. How much longer is a step?
      answers:
        - {text: No longer, if: again.step ~ plain.step}
        - {text: About a quarter, if: 1.15 < again.step / plain.step < 1.4}
        - {text: Twice as long, if: again.step > 1.7 * plain.step}
      outcome: again
      reason: >-
        Forward was under a third of the step. For that, the peak falls from {plain.memory.peak} to
        {again.memory.peak}.
    readouts:
      - {label: Peak, value: "{live.memory.peak}"}
    claims:
      - plain.phases.forward < 0.34 * plain.step
      - again.memory.peak < 0.6 * plain.memory.peak

  - title: On a real card
    text: |-
      These steps ran stepcast's own kernels, which keep less than PyTorch's.
      Checkpointing took the memory from {real_plain.measured.memory.peak} to {real_again.measured.memory.peak}, and the step from {real_plain.measured.step} to {real_again.measured.step}.
      Use it only where the job would not fit.
    show: [real_plain, real_again]
    claims:
      - real_plain.memory.peak < plain.memory.peak
      - real_again.measured.memory.peak < 0.7 * real_plain.measured.memory.peak
      - 1.15 < real_again.measured.step / real_plain.measured.step < 1.45
